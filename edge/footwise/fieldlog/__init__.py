"""The field log's format, writer and reader."""
