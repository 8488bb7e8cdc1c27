"""Read a user's file of incidents or counts."""

from crimecast.sources.crime_files.listing import file_digest, list_files
from crimecast.sources.crime_files.reading import read_crime_file

__all__ = ["file_digest", "list_files", "read_crime_file"]
