"""Open-Meteo's archive. Every value is a function of its date, so tests can predict it."""

from datetime import date

import pandas as pd

from tests.fakes.server import FakeService, Reply

_RANGED = "temperature_2m apparent_temperature cloud_cover dew_point_2m relative_humidity_2m"
_UNITS = {
    **{
        f"{name}_{how}": "%" if "cloud" in name or "humidity" in name else "°C"
        for name in _RANGED.split()
        for how in ("max", "min", "mean")
    },
    **dict.fromkeys(["precipitation_sum", "rain_sum", "et0_fao_evapotranspiration"], "mm"),
    **dict.fromkeys(["wind_speed_10m_max", "wind_speed_10m_mean", "wind_gusts_10m_max"], "km/h"),
    **dict.fromkeys(["pressure_msl_mean", "surface_pressure_mean"], "hPa"),
    **dict.fromkeys(["daylight_duration", "sunshine_duration"], "s"),
    "snowfall_sum": "cm",
    "precipitation_hours": "h",
    "shortwave_radiation_sum": "MJ/m²",
    "wet_bulb_temperature_2m_mean": "°C",
}


class FakeOpenMeteo(FakeService):
    """Each variable is the day of the month plus `revision`, and null after `last_day`."""

    def __init__(self, last_day=date.max):
        super().__init__()
        self.last_day, self.revision = last_day, 0

    def respond(self, request):
        asked = request.params
        names = asked["daily"].split(",")
        if unknown := set(names) - _UNITS.keys():
            reason = f"Cannot initialize variable from invalid String value {min(unknown)}"
            return Reply({"error": True, "reason": reason}, 400)
        days = pd.date_range(asked["start_date"], asked["end_date"]).date
        if days[-1] > date.today():
            return Reply({"error": True, "reason": "'end_date' is out of allowed range"}, 400)
        values = [day.day + self.revision if day <= self.last_day else None for day in days]
        return {
            "latitude": float(asked["latitude"]),
            "longitude": float(asked["longitude"]),
            "utc_offset_seconds": -18000,
            "timezone": asked["timezone"],
            "daily_units": {"time": "iso8601"} | {name: _UNITS[name] for name in names},
            "daily": {"time": [str(day) for day in days]} | dict.fromkeys(names, values),
        }
