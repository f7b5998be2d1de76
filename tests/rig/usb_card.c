/* A sound card's controls, as an ALSA plugin for the real amixer. Its state is the file that CARD_STATE names:
   the scale's ends in hundredths of a decibel, its top step, the volume, the switch, and whether that is stuck. */
#include <alsa/asoundlib.h>
#include <alsa/control_external.h>

static const char *names[] = {"PCM Playback Volume", "PCM Playback Switch", "Mic Playback Volume"};
static long low, high, top, values[3], stuck;

static void save(void) {
  FILE *file = fopen(getenv("CARD_STATE"), "w");
  fprintf(file, "%ld %ld %ld %ld %ld %ld %ld", low, high, top, values[0], values[1], values[2], stuck);
  fclose(file);
}

static int count(snd_ctl_ext_t *card) { return 3; }

static int list(snd_ctl_ext_t *card, unsigned int key, snd_ctl_elem_id_t *id) {
  snd_ctl_elem_id_set_interface(id, SND_CTL_ELEM_IFACE_MIXER);
  snd_ctl_elem_id_set_name(id, names[key]);
  return 0;
}

static snd_ctl_ext_key_t find(snd_ctl_ext_t *card, const snd_ctl_elem_id_t *id) {
  for (int key = 0; key < 3; key++)
    if (!strcmp(snd_ctl_elem_id_get_name(id), names[key]) || snd_ctl_elem_id_get_numid(id) == key + 1) return key;
  return SND_CTL_EXT_KEY_NOT_FOUND;
}

static int describe(snd_ctl_ext_t *card, snd_ctl_ext_key_t key, int *type, unsigned int *access, unsigned int *n) {
  *type = key == 1 ? SND_CTL_ELEM_TYPE_BOOLEAN : SND_CTL_ELEM_TYPE_INTEGER;
  *access = SND_CTL_EXT_ACCESS_READWRITE;
  if (key != 1) *access |= SND_CTL_EXT_ACCESS_TLV_READ | SND_CTL_EXT_ACCESS_TLV_CALLBACK;
  *n = 1;
  return 0;
}

static int limits(snd_ctl_ext_t *card, snd_ctl_ext_key_t key, long *least, long *most, long *step) {
  *least = *step = 0;
  *most = top;
  return 0;
}

static int scale(snd_ctl_ext_t *card, snd_ctl_ext_key_t key, int op, unsigned int id, unsigned int *tlv, unsigned int size) {
  unsigned int words[] = {SND_CTL_TLVT_DB_MINMAX, 8, low, high};
  memcpy(tlv, words, sizeof words);
  return 0;
}

static int get(snd_ctl_ext_t *card, snd_ctl_ext_key_t key, long *value) {
  *value = values[key];
  return 0;
}

static int set(snd_ctl_ext_t *card, snd_ctl_ext_key_t key, long *value) {
  if (!stuck) values[key] = *value;
  save();
  return 1;
}

static void subscribe(snd_ctl_ext_t *card, int on) {}

static const snd_ctl_ext_callback_t callbacks = {
  .elem_count = count, .elem_list = list, .find_elem = find, .get_attribute = describe,
  .get_integer_info = limits, .read_integer = get, .write_integer = set, .subscribe_events = subscribe,
};

SND_CTL_PLUGIN_DEFINE_FUNC(card) {
  static snd_ctl_ext_t card = {.version = SND_CTL_EXT_VERSION, .poll_fd = -1, .callback = &callbacks, .tlv.c = scale};
  FILE *file = fopen(getenv("CARD_STATE"), "r");
  if (fscanf(file, "%ld %ld %ld %ld %ld %ld %ld", &low, &high, &top, values, values + 1, values + 2, &stuck) != 7) abort();
  fclose(file);
  int error = snd_ctl_ext_create(&card, name, mode);
  *handlep = card.handle;
  return error;
}

SND_CTL_PLUGIN_SYMBOL(card);
