-- No rows: replaces each projected point by its longitude and latitude.
update {rows} as crimes set lon = unprojected.lon, lat = unprojected.lat
from unprojected where crimes.lon = unprojected.x and crimes.lat = unprojected.y
