"""One module for each subcommand, holding a `command`. Heavy imports go inside it, to keep help quick."""
