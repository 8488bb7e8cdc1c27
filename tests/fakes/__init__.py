"""Local stand-ins for the web services, each with its quirks. All their data is invented."""
