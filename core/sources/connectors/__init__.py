"""One module for each service that publishes crimes or articles."""
