#!/usr/bin/env bash
# Makes a board into a Footwise aid that starts at power-on. Safe to run again.
set -euo pipefail
umask 022

readonly BOARDS="pi-zero2w pi4 pi5 jetson-orin-nano generic"
readonly VENV=/opt/footwise-venv SETTINGS=/etc/footwise/settings.toml STATE=/var/lib/footwise
readonly COMMAND=/usr/local/bin/footwise BOOT_CONFIG=/boot/firmware/config.txt
readonly BLOCK_START="# Footwise: start. The installer replaces these lines." BLOCK_END="# Footwise: end."
# Each of system/'s files, and where it goes.
declare -rA PLACES=(
    [footwise.service]=/etc/systemd/system/footwise.service
    [jetson-camera.conf]=/etc/systemd/system/footwise.service.d/jetson-camera.conf
    [jetson-reset.path]=/etc/systemd/system/footwise-camera-reset.path
    [jetson-reset.service]=/etc/systemd/system/footwise-camera-reset.service
    [jetson-argus.conf]=/etc/systemd/system/nvargus-daemon.service.d/footwise.conf
    [jetson-syslog.conf]=/etc/rsyslog.d/10-footwise.conf
    [cannot-start.sh]=/usr/local/lib/footwise/cannot-start.sh
    [watchdog.conf]=/etc/systemd/system.conf.d/footwise.conf
    [journal.conf]=/etc/systemd/journald.conf.d/footwise.conf
    [poweroff.rules]=/etc/polkit-1/rules.d/60-footwise.rules
    [poweroff.pkla]=/etc/polkit-1/localauthority/50-local.d/footwise.pkla
    [i2c.conf]=/etc/modules-load.d/footwise.conf
)
here=$(dirname "$(readlink -f "$0")")
board="" package="" preview=false undo=false notes=()

usage() {
    cat <<END
Usage: sudo bash $0 [--board BOARD] [--from WHEEL] [--preview] [--undo]

  --board BOARD  One of: $BOARDS. Unset, it is detected.
  --from WHEEL   Install this wheel, and not the project folder that holds this script.
  --preview      Print each step and change nothing. Needs no sudo.
  --undo         Remove the aid. Settings, logs, models and Debian packages are kept.
END
}

fail() {
    echo "Error: $*" >&2
    exit 1
}

# Every change to the system goes through here, so that a preview makes none.
run() {
    if $preview; then echo "Would run: $*"; else "$@"; fi
}

read_options() {
    while (($#)); do
        case $1 in
        --board | --from)
            (($# > 1)) || fail "$1 needs a value; see --help."
            if [[ $1 == --board ]]; then board=${2,,}; else package=$2; fi
            shift
            ;;
        --preview) preview=true ;;
        --undo) undo=true ;;
        -h | --help) usage && exit ;;
        *) fail "$1 is not an option; see --help." ;;
        esac
        shift
    done
}

detect_board() {
    case $(tr -d '\0' 2>/dev/null </proc/device-tree/model) in
    *"Pi Zero 2"*) board=pi-zero2w ;;
    *"Raspberry Pi 4"*) board=pi4 ;;
    *"Raspberry Pi 5"*) board=pi5 ;;
    *"Orin Nano"*) board=jetson-orin-nano ;;
    *) fail "This board is not one that is known; give --board with one of: $BOARDS." ;;
    esac
}

check_system() {
    [[ -n $board ]] || detect_board
    [[ -f $here/profiles/$board.toml ]] || fail "$board is not a board; give one of: $BOARDS."
    command -v apt-get >/dev/null || fail "This system has no apt; use Raspberry Pi OS, Debian or Ubuntu."
    (($(getconf LONG_BIT) == 64)) || fail "onnxruntime needs a 64-bit system; write the 64-bit image to the card."
    if [[ -n $package ]]; then
        [[ -f $package && $package == *.whl ]] || fail "$package is not a wheel file; check the name."
    else
        [[ -f $here/../pyproject.toml ]] || fail "This script is outside the project's folder; give --from WHEEL."
    fi
}

is_offered() {
    [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

install_debian_packages() {
    local name packages=(alsa-utils dbus espeak-ng libportaudio2 python3-evdev python3-numpy python3-venv systemd) from_vendor=()
    case $board in
    pi*) from_vendor=(python3-picamera2 python3-lgpio) ;;
    jetson*)
        packages+=(gir1.2-gst-plugins-base-1.0 gir1.2-gstreamer-1.0 gstreamer1.0-plugins-base python3-gi)
        from_vendor=(nvidia-l4t-gstreamer python3-jetson-gpio)
        ;;
    esac
    run apt-get update -qq
    for name in "${from_vendor[@]}"; do
        if $preview || is_offered "$name"; then
            packages+=("$name")
        else
            notes+=("apt has no $name, so the part that needs it will not work. Use the board maker's system.")
        fi
    done
    run env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends polkitd "${packages[@]}"
}

add_user() {
    local group
    getent passwd footwise >/dev/null ||
        run useradd --system --user-group --home-dir $STATE --shell /usr/sbin/nologin footwise
    for group in audio video render gpio i2c input; do
        if getent group $group >/dev/null; then run usermod --append --groups $group footwise; fi
    done
    run install -d -o footwise -g footwise -m 0700 $STATE
}

# picamera2's compiled parts fail on any numpy but the system's. Ubuntu 22.04's is too old, and has no picamera2.
numpy_requirement() {
    local version
    version=$(/usr/bin/python3 -c 'import numpy; print(numpy.__version__)' 2>/dev/null) || version=0
    if dpkg --compare-versions "$version" ge 1.24; then echo "numpy==$version"; else echo numpy; fi
}

install_program() {
    local scratch=/tmp/footwise-build pip=("$VENV/bin/pip" --quiet --disable-pip-version-check --no-cache-dir)
    $preview || /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
        fail "Footwise needs Python 3.10 or newer; use Raspberry Pi OS Bookworm, JetPack 6 or later."
    run /usr/bin/python3 -m venv --system-site-packages $VENV
    # An older pip lets the system's setuptools into the build. JetPack 6's then makes an empty UNKNOWN-0.0.0.
    run "${pip[@]}" install "pip>=23"
    if [[ -z $package ]]; then
        # Built from a copy, or root's build files would be left in the user's folder.
        if ! $preview; then
            scratch=$(mktemp -d)
            # shellcheck disable=SC2064
            trap "rm -rf '$scratch'" EXIT
        fi
        run cp -r "$here"/../{pyproject.toml,README.md,LICENSE,edge,tools,models,firmware_config} "$scratch"
        package=$scratch
    fi
    # The first brings what Footwise needs; the second replaces an earlier build of the same version.
    run "${pip[@]}" install --prefer-binary "$(readlink -m "$package")[device]" "$(numpy_requirement)"
    [[ $package != *.whl ]] || run "${pip[@]}" install --force-reinstall --no-deps "$package"
    # apt's brings the permissions for the pins, but is too old to know the Orin Nano Super.
    [[ $board != jetson* ]] || run "${pip[@]}" install "Jetson.GPIO>=2.1.12"
    run ln -sfn $VENV/bin/footwise $COMMAND
}

# pip can succeed and leave nothing that runs, so the installed command is tried, as the aid's own user.
check_program() {
    run setpriv --reuid footwise --regid footwise --init-groups \
        env -C / HOME=$STATE $COMMAND doctor libraries model speech storage ||
        fail "Footwise was installed but does not run; follow the remedy above, then run this again."
}

install_system_files() {
    local name
    for name in "${!PLACES[@]}"; do
        if [[ $name == jetson* && $board != jetson* ]]; then
            [[ ! -e ${PLACES[$name]} ]] || run rm "${PLACES[$name]}"
        else
            run install -D -m 0644 "$here/system/$name" "${PLACES[$name]}"
        fi
    done
    if [[ -e $SETTINGS ]]; then
        notes+=("Your settings in $SETTINGS were kept.")
    else
        run install -D -m 0644 "$here/profiles/$board.toml" $SETTINGS
    fi
}

# Replaces the marked lines with those of the given fragments, in one step: half a config.txt does not boot.
write_boot_block() {
    {
        awk -v start="$BLOCK_START" -v end="$BLOCK_END" '
            index($0, start) == 1 { inside = 1 }
            { if (inside) held = held $0 "\n"; else print }
            index($0, end) == 1 { inside = 0; held = "" }
            END { printf "%s", held }' $BOOT_CONFIG
        if (($#)); then printf '%s\n' "$BLOCK_START" "[all]" "$(cat "$@")" "$BLOCK_END"; fi
    } >$BOOT_CONFIG.footwise
    sync $BOOT_CONFIG.footwise
    mv $BOOT_CONFIG.footwise $BOOT_CONFIG
}

configure_boot() {
    local fragments=("$here/boot/pi.txt")
    [[ $board == pi* ]] || return 0
    [[ ! -f $here/boot/$board.txt ]] || fragments+=("$here/boot/$board.txt")
    if [[ ! -f $BOOT_CONFIG ]]; then
        notes+=("There is no $BOOT_CONFIG. Add the lines of ${fragments[*]} to this board's config.txt.")
    elif $preview; then
        echo "Would add to $BOOT_CONFIG:" && cat "${fragments[@]}"
    else
        write_boot_block "${fragments[@]}"
    fi
}

# An image that is being prepared in a chroot has no running systemd.
tell_systemd() {
    if [[ -d /run/systemd/system ]]; then run systemctl "$@"; fi
}

install_all() {
    check_system
    install_debian_packages
    add_user
    install_program
    install_system_files
    configure_boot
    run systemctl --quiet enable footwise.service
    run sync # a power cut now would leave empty files
    check_program
    tell_systemd daemon-reload
    tell_systemd try-restart footwise.service
    [[ $board != jetson* ]] ||
        notes+=("If you have not yet, enable the camera and the PWM pins with /opt/nvidia/jetson-io/jetson-io.py.")
    notes+=("Footwise is installed for $board. Set camera_height_m in $SETTINGS, then restart the board.")
}

undo_all() {
    local folder
    if [[ -e ${PLACES[footwise.service]} ]]; then
        tell_systemd stop footwise.service
        run systemctl --quiet disable footwise.service
    fi
    [[ ! -e ${PLACES[jetson-reset.path]} ]] || tell_systemd stop footwise-camera-reset.path
    run rm -f "${PLACES[@]}"
    for folder in /usr/local/lib/footwise /etc/systemd/system/{footwise,nvargus-daemon}.service.d; do
        [[ ! -d $folder ]] || run rmdir --ignore-fail-on-non-empty $folder
    done
    [[ $(readlink $COMMAND) != "$VENV"/* ]] || run rm $COMMAND
    [[ ! -f $VENV/pyvenv.cfg ]] || run rm -r $VENV
    if grep -qsF "$BLOCK_START" $BOOT_CONFIG; then run write_boot_block; fi
    tell_systemd daemon-reload
    notes+=("Footwise is removed. Its user, $SETTINGS, and the logs and models in $STATE were kept.")
}

read_options "$@"
$preview || ((EUID == 0)) || fail "This changes the system; run it with sudo, or give --preview."
if $undo; then undo_all; else install_all; fi
if $preview; then echo "Nothing was changed."; else printf '%s\n' "${notes[@]}"; fi
