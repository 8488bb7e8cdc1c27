"""One layer of an ArcGIS FeatureServer. DuckDB runs the `where` clauses."""

import duckdb
import pandas as pd

from tests.fakes.server import FakeService, Reply

LAYER = "/arcgis/rest/services/Crime/FeatureServer/3"
_TYPES = {"M": "Date", "i": "Integer", "f": "Double"}


class FakeArcGis(FakeService):
    """`rows` has naive times, which are served as if UTC, and its points in `x` and `y`."""

    def __init__(self, rows, pages=True, token=None):
        super().__init__()
        self.rows, self.pages, self.token = rows, pages, token
        self.about = {"editingInfo": {"lastEditDate": 1}}
        self.cap = 70  # silently lower than the cap that it advertises
        self._database = duckdb.connect(config={"threads": 1})

    def respond(self, request):
        params = request.params
        if params.get("f") != "json":
            return Reply("<html>ArcGIS REST Services Directory</html>")
        if self.token and params.get("token") != self.token:
            return error(498 if "token" in params else 499, f"Invalid token {params.get('token')}")
        if request.path == LAYER:
            return self._about()
        if request.path != f"{LAYER}/query":
            return {"layers": [{"id": 3, "name": "Crime"}]}
        if "resultOffset" in params and not self.pages:
            return error(400, "Pagination is not supported.")
        cursor = self._database.cursor()
        cursor.register("layer", self.rows.assign(FID=range(1, 2 * len(self.rows), 2)))
        order = params.get("orderByFields", f"hash(FID + {len(self.requests)})")
        try:
            rows = cursor.execute(f"from layer where {params['where']} order by {order}").df()
        except duckdb.Error:
            return error(400, "Unable to complete operation.")
        if params.get("returnCountOnly") == "true":
            return {"count": len(rows)}
        if params.get("returnIdsOnly") == "true":
            return {"objectIdFieldName": "FID", "objectIds": rows["FID"].tolist() or None}
        rest = rows.iloc[int(params.get("resultOffset", 0)) :]
        features = [_feature(row, params) for row in rest.head(self.cap).to_dict("records")]
        more = {"exceededTransferLimit": True} if len(rest) > self.cap else {}
        return {"features": features, **more}

    def _about(self):
        fields = [
            {"name": name, "type": f"esriFieldType{_TYPES.get(kind.kind, 'String')}"}
            for name, kind in self.rows.drop(columns=["x", "y"]).dtypes.items()
        ]
        return self.about | {
            "objectIdField": "FID",
            "geometryType": "esriGeometryPoint",
            "maxRecordCount": 100,
            "advancedQueryCapabilities": {"supportsPagination": self.pages},
            "fields": [{"name": "FID", "type": "esriFieldTypeOID"}, *fields],
        }


def _feature(row, params):
    feature = {"attributes": {name: _encode(row[name]) for name in params["outFields"].split(",")}}
    if params.get("returnGeometry") != "false" and pd.notna(row["x"]):
        scale = 1 if params.get("outSR") == "4326" else 111_319  # else the layer's own metres
        feature["geometry"] = {"x": row["x"] * scale, "y": row["y"] * scale}
    return feature


def _encode(cell):
    if pd.isna(cell):
        return None
    return int(cell.timestamp() * 1000) if isinstance(cell, pd.Timestamp) else cell


def error(code, message):
    return Reply({"error": {"code": code, "message": message, "details": []}})
