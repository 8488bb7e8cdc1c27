"""How stored loads become counts. Inside this package a day is a number of days since 1970."""
