"""The CCC paper's ten classes of place, from OpenStreetMap tags or Foursquare labels."""

from collections.abc import Mapping

ANY = "*"
# The first class that matches wins.
OSM_TAGS: dict[str, dict[str, str]] = {
    "nightlife": {"amenity": "bar pub nightclub biergarten stripclub"},
    "food": {"amenity": "restaurant cafe fast_food food_court ice_cream"},
    "education": {"amenity": "school college university kindergarten library"},
    "event": {"amenity": "events_venue conference_centre exhibition_centre community_centre"},
    "entertainment": {
        "amenity": "cinema theatre arts_centre casino",
        "tourism": "museum gallery zoo aquarium theme_park attraction",
        "leisure": "stadium bowling_alley",
    },
    "travel": {
        "railway": "station subway_entrance tram_stop",
        "highway": "bus_stop",
        "aeroway": "terminal",
        "amenity": "bus_station ferry_terminal taxi bicycle_rental car_rental",
        "tourism": "hotel hostel motel guest_house",
    },
    "shop": {"shop": ANY, "amenity": "marketplace pharmacy bank fuel"},
    "outdoors": {
        "leisure": "park playground garden pitch sports_centre fitness_centre nature_reserve "
        "marina",
        "natural": "beach",
        "place": "square",
        "tourism": "viewpoint",
    },
    "residence": {
        "building": "apartments residential house detached semidetached_house terrace dormitory"
    },
    "professional": {
        "office": ANY,
        "craft": ANY,
        "amenity": "hospital clinic doctors dentist townhall courthouse police fire_station "
        "post_office place_of_worship",
    },
}
# The first label that begins one of a place's wins. Foursquare has had two sets of names.
_FOURSQUARE_LABELS = {
    "nightlife": (
        "Dining and Drinking > Bar",
        "Arts and Entertainment > Night Club",
        "Nightlife Spot",
    ),
    "food": ("Dining and Drinking", "Food"),
    "education": ("Community and Government > Education", "College & University"),
    "event": ("Event",),
    "entertainment": ("Arts and Entertainment", "Arts & Entertainment"),
    "travel": ("Travel and Transportation", "Travel & Transport"),
    "shop": ("Retail", "Shop & Service"),
    "outdoors": ("Landmarks and Outdoors", "Sports and Recreation", "Outdoors & Recreation"),
    "residence": ("Community and Government > Residential Building", "Residence"),
    "professional": (
        "Business and Professional Services",
        "Health and Medicine",
        "Community and Government",
        "Professional & Other Places",
    ),
}
CLASSES = tuple(OSM_TAGS)


def feature_name(place_class: str) -> str:
    return f"{place_class} places"


def osm_class(tags: Mapping[str, object]) -> str | None:
    for name, wanted in OSM_TAGS.items():
        if name == "residence" and {"office", "craft", "amenity"} & tags.keys():
            continue
        for key in wanted.keys() & tags.keys():
            given = set(str(tags[key]).split(";")) - {"", "no", "vacant"}
            if given and (wanted[key] == ANY or given.intersection(wanted[key].split())):
                return name
    return None


def foursquare_class(labels: str) -> str | None:
    """`labels` is one label such as "Retail > Bookstore", a list of them as text, or a class."""
    if labels.strip().lower() in CLASSES:
        return labels.strip().lower()
    # Each label then stands between commas, however the list was written out.
    listed = "," + ",".join(each.strip() for each in labels.translate(_BRACKETS).split(",")) + ","
    for name, beginnings in _FOURSQUARE_LABELS.items():
        if any(f",{each}," in listed or f",{each} >" in listed for each in beginnings):
            return name
    return None


_BRACKETS = str.maketrans("[]'\"", ",,,,")
