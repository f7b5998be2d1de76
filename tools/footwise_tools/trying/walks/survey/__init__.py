"""Where the filmer really went, worked out from a whole clip at once. It shares no method with the aid."""
