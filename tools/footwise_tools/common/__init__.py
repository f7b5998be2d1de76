"""What every command may use: tables, output files, pages, the overlay, wording and workers."""
