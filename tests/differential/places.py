"""Projections to write files in, and where PROJ says that their points lie."""

import warnings

import numpy as np
import pyproj

warnings.filterwarnings("ignore")

# A projection, and a longitude and latitude that it shows.
PROJECTIONS = [
    ("EPSG:4326", 10, 50),
    ("EPSG:4326", 179.9, -20),
    ("EPSG:4269", -100, 40),
    ("EPSG:4807", 2, 47),
    ("EPSG:3857", 10, 55),
    ("EPSG:3395", -60, -30),
    ("EPSG:3832", 175, -10),
    ("EPSG:32632", 9, 50),
    ("EPSG:32756", 152, -28),
    ("EPSG:25833", 14, 52),
    ("EPSG:26915", -93, 42),
    ("EPSG:3067", 25, 63),
    ("EPSG:27700", -2, 53),
    ("EPSG:29903", -8, 53),
    ("EPSG:31467", 9, 50),
    ("EPSG:2193", 173, -41),
    ("EPSG:2180", 19, 52),
    ("EPSG:3006", 15, 60),
    ("EPSG:2048", 19, -33),
    ("EPSG:2154", 2, 47),
    ("EPSG:27572", 2, 47),
    ("EPSG:31370", 4.5, 50.5),
    ("EPSG:3812", 4.5, 50.5),
    ("EPSG:3416", 14, 47.5),
    ("EPSG:3034", 12, 50),
    ("EPSG:3978", -90, 55),
    ("EPSG:2263", -73.5, 40.8),
    ("EPSG:2229", -118, 34),
    ("EPSG:2222", -110, 33),
    ("EPSG:3035", 15, 55),
    ("EPSG:6931", 30, 75),
    ("EPSG:6933", 20, 10),
    ("EPSG:5070", -96, 38),
    ("EPSG:3577", 135, -25),
    ("EPSG:3310", -120, 37),
    ("EPSG:3413", -40, 72),
    ("EPSG:3031", 100, -72),
    ("EPSG:3995", 60, 78),
    ("EPSG:32661", 20, 85),
    ("EPSG:28992", 5, 52),
    ("EPSG:2056", 8, 47),
    ("EPSG:21781", 8, 47),
    ("EPSG:5514", 15, 50),
    ("EPSG:4087", 30, 20),
    ("EPSG:8857", 30, 20),
    ("EPSG:3375", 102, 4),
    ("ESRI:54008", -60, 10),
    ("ESRI:54009", 20, 30),
    ("ESRI:102004", -100, 40),
    ("+proj=geos +h=35785831 +a=6378169 +b=6356583.8 +lon_0=9.5", 5, 45),
    ("+proj=geos +h=35786023 +ellps=GRS80 +lon_0=-75 +sweep=x", -95, 35),
    ("+proj=geos +h=35785863 +ellps=WGS84 +lon_0=140.7", 170, -20),
    ("+proj=stere +lat_0=90 +lat_ts=60 +lon_0=10 +R=6370040", 9, 51),
    ("+proj=stere +lat_0=56 +lon_0=10.5 +ellps=WGS84", 11, 55),
    ("+proj=aeqd +lat_0=-27.7 +lon_0=153.2 +ellps=GRS80", 153, -27),
    ("+proj=laea +lat_0=55 +lon_0=10 +x_0=1950000 +y_0=-2100000 +ellps=WGS84 +units=km", 5, 50),
    ("+proj=lcc +lat_0=38.5 +lat_1=38.5 +lat_2=38.5 +lon_0=-97.5 +R=6371229", -90, 35),
    ("+proj=merc +lat_ts=20 +lon_0=-160 +R=6371200", -157, 21),
    ("+proj=ortho +lat_0=40 +lon_0=20 +R=6371000", 10, 50),
    ("+proj=tmerc +lat_0=49 +lon_0=-2 +k=0.9996 +x_0=400000 +y_0=-100000 +ellps=airy +units=ft", -1, 52),
]

# CF cannot hold these projections: pyproj reads back another, or GDAL crashes as it writes one.
IN_CF = [it for it in PROJECTIONS if it[0] not in ("EPSG:2056", "EPSG:21781", "EPSG:3375", "EPSG:5514", "EPSG:8857")]


def degrees(crs, x, y):
    """East of Greenwich and north, on the projection's own datum."""
    crs = pyproj.CRS(crs)
    crs = crs.source_crs if crs.is_bound else crs
    base = crs.geodetic_crs
    lon, lat = pyproj.Transformer.from_crs(crs, base, always_xy=True).transform(x, y)
    unit, meridian = np.degrees(base.axis_info[0].unit_conversion_factor), base.prime_meridian
    return np.asarray(lon) * unit + np.degrees(meridian.longitude * meridian.unit_conversion_factor), np.asarray(lat) * unit


def pick(rng, projections=PROJECTIONS):
    """A projection, a point on it, and the side of a pixel of a few kilometres in its units."""
    name, lon, lat = projections[rng.integers(len(projections))]
    crs = pyproj.CRS(name)
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(lon, lat)
    step = 0.02 if crs.is_geographic else 2000 / crs.axis_info[0].unit_conversion_factor
    return name, crs, x, y, step
