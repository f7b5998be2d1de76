"""Board profiles, the systemd unit, boot fragments and the installer."""
