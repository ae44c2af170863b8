"""Has each library write a small file in some random way, and says what that library reads back from it."""

import datetime
from dataclasses import dataclass

import netCDF4
import numpy as np
import places
import pyproj
import rasterio
import rasterio.shutil
import rioxarray  # noqa: F401
import xarray
from affine import Affine

WIDTH, HEIGHT = 53, 41
COLUMNS, ROWS = np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))
EPOCH = datetime.datetime(2024, 7, 1, 12, tzinfo=datetime.UTC)


@dataclass
class Truth:
    path: object
    about: str
    values: np.ndarray  # NaN where missing, in the order stored
    lon: np.ndarray
    lat: np.ndarray
    time: object = None
    flags: tuple = ()
    has_projection: bool = True


def one_of(rng, *choices):
    return choices[rng.integers(len(choices))]


def kelvin(rng):
    values = rng.uniform(200, 300, (HEIGHT, WIDTH))
    values[rng.random(values.shape) < 0.05] = np.nan
    values[:16, :16] = np.nan
    return values


def some_time(rng):
    return EPOCH + datetime.timedelta(minutes=15 * int(rng.integers(-40000, 40000)))


def read_by_gdal(path, about, band=1):
    with rasterio.open(path) as file:
        values = file.read(band, masked=True).astype("f8").filled(np.nan) * file.scales[band - 1] + file.offsets[band - 1]
        lon, lat = places.degrees(file.crs.to_wkt(version="WKT2_2019"), *(file.transform * (COLUMNS + 0.5, ROWS + 0.5)))
    return Truth(path, about, values, lon, lat)


def write_by_gdal(rng, path, dtypes, turns, hidings, bands=1, among=places.PROJECTIONS, **options):
    name, crs, x, y, step = places.pick(rng, among)
    turn, dtype, hiding = one_of(rng, *turns), np.dtype(one_of(rng, *dtypes)), one_of(rng, *hidings)
    transform = Affine.translation(x, y) * Affine.rotation(25 * (turn == "rotated"))
    transform *= Affine.scale(step, step if turn == "south up" else -step)
    limits = np.iinfo(dtype) if dtype.kind != "f" else None
    nodata = one_of(rng, np.nan, -9999, -3.4028234663852886e38) if limits is None else one_of(rng, limits.min, limits.max)
    if options.get("predictor") == 3 and limits is not None:
        options["predictor"] = 2
    profile = {"width": WIDTH, "height": HEIGHT, "count": bands, "dtype": dtype, "crs": crs.to_wkt(), "transform": transform}
    values = kelvin(rng)
    with rasterio.open(path, "w", "GTiff", nodata=nodata if hiding == "nodata" else None, **profile, **options) as file:
        for band in range(1, bands + 1):
            stored = values if limits is None else np.round(values - 199 + band)
            file.write(np.where(np.isnan(values), nodata if hiding == "nodata" else 7, stored).astype(dtype), band)
        if hiding == "mask":
            file.write_mask(~np.isnan(values))
        if limits is not None and rng.random() < 0.6:
            file.scales, file.offsets = rng.uniform(0.1, 2, bands).round(3), rng.uniform(-50, 200, bands).round(1)
        file.update_tags(AREA_OR_POINT=one_of(rng, "Area", "Area", "Point"))
    return f"{name} {turn} {dtype} {hiding} {options}"


def gdal_geotiff(rng, stem):
    options = {"compress": one_of(rng, "none", "lzw", "deflate", "zstd", "packbits", "lerc"), "bigtiff": one_of(rng, "no", "yes")}
    options |= one_of(rng, {}, {"tiled": True, "blockxsize": 16, "blockysize": 16, "sparse_ok": one_of(rng, True, False)})
    options |= {"interleave": one_of(rng, "band", "pixel"), "photometric": "minisblack"}
    if options["compress"] in ("lzw", "deflate", "zstd"):
        options |= {"predictor": one_of(rng, 1, 2, 3), "endianness": one_of(rng, "little", "big")}
    options |= one_of(rng, {}, {}, {"geotiff_version": "1.1"})
    path, bands = stem.with_suffix(".tif"), one_of(rng, 1, 1, 2, 5)
    dtypes, turns = ("u1", "i1", "u2", "i2", "i4", "u4", "f4", "f8"), ("north up", "north up", "south up", "rotated")
    about = write_by_gdal(rng, path, dtypes, turns, ("nodata", "nodata", "mask", "none"), bands, **options)
    band = int(rng.integers(bands)) + 1
    truth = read_by_gdal(path, about, band)
    truth.flags = ("--variable", f"band{band}") if bands > 1 else ()
    return truth


def gdal_translated(rng, stem):
    driver, suffix, options = one_of(
        rng,
        ("COG", ".tif", {"blocksize": 32, "overviews": "auto"}),
        ("GTiff", ".tif", {"profile": "BASELINE"}),
        ("PNG", ".png", {}),
        ("PNG", ".png", {"worldfile": "YES"}),
    )
    source, path = stem.with_suffix(".source"), stem.with_suffix(suffix)
    about = write_by_gdal(rng, source, ("u1", "u2"), ("north up", "rotated"), ("nodata", "none"))
    rasterio.shutil.copy(source, path, driver=driver, **options)
    return read_by_gdal(path, f"{driver} {options} from {about}")


def gdal_netcdf(rng, stem):
    source, path = stem.with_suffix(".source"), stem.with_suffix(".nc")
    about = write_by_gdal(rng, source, ("u1", "i2", "i4", "f4", "f8"), ("north up",), ("nodata",), among=places.IN_CF)
    options = {"write_bottomup": one_of(rng, "YES", "NO")} | one_of(rng, {}, {"format": "NC4", "compress": "DEFLATE"})
    rasterio.shutil.copy(source, path, driver="netCDF", **options)
    truth = read_by_gdal(path, f"{about} {options}")
    # GDAL shows north at the top, whichever way the rows are stored.
    if options["write_bottomup"] == "YES":
        truth.values, truth.lon, truth.lat = truth.values[::-1], truth.lon[::-1], truth.lat[::-1]
    return truth


def axes(rng, x, y, step):
    return x + step * np.arange(WIDTH) * one_of(rng, 1, 1, 1, -1), y + step * np.arange(HEIGHT) * one_of(rng, 1, -1)


def time_encoding(rng):
    unit = one_of(rng, "seconds", "minutes", "hours", "days", "milliseconds", "microseconds", "nanoseconds")
    origin = one_of(rng, "1970-01-01", "2000-01-01T12:00:00Z", "2024-07-01 06:30:00+02:00", "1900-1-1 0:0:0")
    encoding = {"units": f"{unit} since {origin}", "dtype": "f8" if unit in ("hours", "days") else one_of(rng, "f8", "i8")}
    return encoding | {"calendar": one_of(rng, "standard", "gregorian", "proleptic_gregorian")}


def rioxarray_array(rng):
    name, crs, x, y, step = places.pick(rng)
    xs, ys = axes(rng, x, y, step)
    array = xarray.DataArray(kelvin(rng), {"y": ys, "x": xs}, ("y", "x"), name="image", attrs={"units": "K"})
    array = array.rio.write_crs(crs)
    packing = one_of(
        rng,
        {},
        {"dtype": "float32", "_FillValue": -9999.0},
        {"dtype": "int16", "scale_factor": 0.01, "add_offset": 250.0, "_FillValue": -32768},
        {"dtype": "uint8", "scale_factor": 0.5, "add_offset": 190.0, "_FillValue": 255},
    )
    return name, array, packing


def rioxarray_netcdf(rng, stem):
    (name, array, packing), path = rioxarray_array(rng), stem.with_suffix(".nc")
    if is_described := rng.random() < 0.5:
        array = array.rio.write_coordinate_system().rio.write_transform()
    array = array.assign_coords(time=np.datetime64(some_time(rng).replace(tzinfo=None), "ns"))
    layout = one_of(rng, ("y", "x"), ("time", "y", "x"), ("time", "y", "x"), ("x", "y"), ("y", "x", "time"))
    array = (array.expand_dims("time") if "time" in layout else array).transpose(*layout)
    array.encoding |= packing | {"grid_mapping": "spatial_ref"} | one_of(rng, {}, {"zlib": True, "complevel": 4})
    engine, clock = one_of(rng, "netcdf4", "h5netcdf"), time_encoding(rng)
    array.to_dataset().to_netcdf(path, engine=engine, encoding={"time": clock})
    with xarray.open_dataset(path, decode_coords="all") as file:
        image = file.image.squeeze().load()
    xs, ys = (axis.transpose(*image.dims).values for axis in xarray.broadcast(image.x, image.y))
    time = image.time.values.astype("datetime64[us]").item().replace(tzinfo=datetime.UTC)
    about = f"{name} {layout} {packing} {engine} {clock} described={is_described}"
    return Truth(path, about, image.values, *places.degrees(image.rio.crs.to_wkt(version="WKT2_2019"), xs, ys), time)


def rioxarray_geotiff(rng, stem):
    (name, array, packing), path = rioxarray_array(rng), stem.with_suffix(".tif")
    array.encoding |= packing
    array.rio.to_raster(path, compress=one_of(rng, "none", "deflate"))
    return read_by_gdal(path, f"{name} {packing}")


def cf_attributes(rng):
    """Those of a projection that CF can describe without WKT."""
    while True:
        name, crs, x, y, step = places.pick(rng, places.IN_CF)
        mapping = {key: value for key, value in crs.to_cf().items() if key != "crs_wkt" and not key.endswith("_name")}
        method, is_in_si = crs.to_cf().get("grid_mapping_name"), crs.axis_info[0].unit_name in ("metre", "degree")
        if method and is_in_si and crs.prime_meridian.longitude == 0:
            return name, mapping | {"grid_mapping_name": method}, x, y, step


def netcdf4(rng, stem):
    (name, mapping, x, y, step), path = cf_attributes(rng), stem.with_suffix(".nc")
    crs, (xs, ys) = pyproj.CRS.from_cf(mapping), axes(rng, x, y, step)
    kind = one_of(rng, "NETCDF4", "NETCDF4", "NETCDF4_CLASSIC", "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA")
    units, per_unit = one_of(rng, ("m", 1), ("metre", 1), ("km", 1000))
    if "perspective_point_height" in mapping:
        units, per_unit = one_of(rng, ("m", 1), ("rad", mapping["perspective_point_height"]))
    # CF gives the false origin in the axes' units.
    mapping |= {key: mapping[key] / per_unit for key in ("false_easting", "false_northing") if key in mapping}
    dtype, attributes = one_of(
        rng,
        ("f4", {}),
        ("f8", {"missing_value": -999.0}),
        ("f4", {"valid_range": np.float32([210, 290])}),
        ("i2", {"scale_factor": 0.01, "add_offset": 250.0}),
        ("i2", {"scale_factor": np.float32(-0.01), "add_offset": np.float32(250), "valid_min": np.int16(-4000)}),
        ("i2", {"scale_factor": 0.002, "add_offset": 190.0, "_Unsigned": "true", "_FillValue": np.int16(-1)}),
        ("i1", {"scale_factor": 0.5, "add_offset": 250.0, "_FillValue": np.int8(-128)}),
    )
    options = one_of(rng, {}, *({"compression": codec} for codec in ("zlib", "zstd", "bzip2")), {"fletcher32": True})
    options = (options | one_of(rng, {}, {"chunksizes": (1, 16, 20)})) if kind.startswith("NETCDF4") else {}
    clock = time_encoding(rng)
    clock["units"] = clock["units"].replace("nanoseconds", "seconds")
    with netCDF4.Dataset(path, "w", format=kind) as file:
        file.createDimension("time", one_of(rng, None, 1))
        time = file.createVariable("time", "f8", ("time",))
        time.setncatts({"units": clock["units"], "calendar": clock["calendar"]})
        time[0] = netCDF4.date2num(some_time(rng).replace(tzinfo=None), time.units, time.calendar)
        for axis, values, way in (("y", ys, "north"), ("x", xs, "east")):
            file.createDimension(axis, len(values))
            coordinate = file.createVariable(axis, one_of(rng, "f8", "f8", "f4"), (axis,))
            coordinate.units = f"degrees_{way}" if crs.is_geographic else units
            coordinate[:] = values if crs.is_geographic else values / per_unit
        file.createVariable("crs", "i4").setncatts(mapping)
        image = file.createVariable("image", dtype, ("time", "y", "x"), fill_value=attributes.get("_FillValue"), **options)
        image.setncatts({key: value for key, value in attributes.items() if key != "_FillValue"} | {"grid_mapping": "crs"})
        image[0] = np.ma.masked_invalid(kelvin(rng))
    with netCDF4.Dataset(path) as file:
        values, time = file["image"][0].astype("f8").filled(np.nan), file["time"]
        when = netCDF4.num2date(time[0], time.units, time.calendar, only_use_cftime_datetimes=False)
    about = f"{name} {kind} {units} {dtype} {attributes} {options} {clock}"
    return Truth(path, about, values, *places.degrees(crs, *np.meshgrid(xs, ys)), when.replace(tzinfo=datetime.UTC))


def xarray_positions(rng, stem):
    """A latitude and a longitude for each pixel, as cfgrib and WRF give them, and no projection."""
    (name, array, packing), path = rioxarray_array(rng), stem.with_suffix(".nc")
    lon, lat = places.degrees(array.rio.crs.to_wkt(version="WKT2_2019"), *np.meshgrid(array.x, array.y))
    (lat_name, lon_name), layout = one_of(rng, ("lat", "lon"), ("XLAT", "XLONG")), one_of(rng, ("y", "x"), ("x", "y"))
    positions = {
        lat_name: (("y", "x"), lat, {"units": "degrees_north"}),
        lon_name: (("y", "x"), one_of(rng, lon, lon % 360), {"units": "degrees_east"}),
    }
    stored = one_of(rng, {}, {"dtype": "f4"}, {"dtype": "i4", "scale_factor": 1e-5, "_FillValue": -99999999})
    encoding = {"image": packing, lat_name: stored, lon_name: stored}
    dataset = xarray.Dataset({"image": (("y", "x"), array.values)}, positions).transpose(*layout)
    dataset.to_netcdf(path, engine=one_of(rng, "netcdf4", "h5netcdf"), encoding=encoding)
    with xarray.open_dataset(path) as file:
        values, lon, lat = (file[key].values for key in ("image", lon_name, lat_name))
    return Truth(path, f"{name} {layout} {packing} {stored}", values, lon, lat, has_projection=False)


def satpy_scene(rng, stem):
    import dask.array
    import satpy
    from pyresample.geometry import AreaDefinition

    # Pyresample takes an area's extent for metres or degrees.
    usable = [it for it in places.PROJECTIONS if pyproj.CRS(it[0]).axis_info[0].unit_name in ("metre", "degree")]
    (name, crs, x, y, step), way = places.pick(rng, usable), one_of(rng, 1, 1, -1)
    area = AreaDefinition("area", "area", "area", crs, WIDTH, HEIGHT, (x, y, x + way * step * WIDTH, y + way * step * HEIGHT))
    (xs, ys), start, scene = area.get_proj_vectors(), some_time(rng).replace(tzinfo=None), satpy.Scene()
    attributes = {
        "area": area,
        "name": "IR_108",
        "units": "K",
        "platform_name": "Meteosat-11",
        "sensor": "seviri",
        "start_time": start,
    }
    attributes["end_time"] = start + datetime.timedelta(minutes=4)
    array = xarray.DataArray(dask.array.from_array(kelvin(rng).astype("f4")), {"y": ys, "x": xs}, ("y", "x"), attrs=attributes)
    writer = one_of(rng, "cf", "cf", "geotiff")
    if has_line_times := writer == "cf" and rng.random() < 0.5:
        array = array.assign_coords(acq_time=("y", np.datetime64(start, "ns") + np.arange(HEIGHT) * np.timedelta64(200, "ms")))
    scene["IR_108"] = array
    if writer == "geotiff":
        path = stem.with_suffix(".tif")
        scene.save_datasets(writer=writer, filename=str(path), dtype=np.float32, enhance=False, fill_value=np.nan)
        truth = read_by_gdal(path, f"{name} geotiff {way}")
    else:
        path, has_lonlats = stem.with_suffix(".nc"), rng.random() < 0.5
        scene.save_datasets(writer=writer, filename=str(path), include_lonlats=has_lonlats)
        with xarray.open_dataset(path) as file:
            values = file.IR_108.values
        about = f"{name} cf {way} lonlats={has_lonlats} line times={has_line_times}"
        truth = Truth(path, about, values, *places.degrees(crs, *np.meshgrid(xs, ys)))
    truth.time = start.replace(tzinfo=datetime.UTC)
    return truth


WRITERS = [
    gdal_geotiff,
    gdal_netcdf,
    rioxarray_netcdf,
    netcdf4,
    satpy_scene,
    gdal_translated,
    rioxarray_geotiff,
    xarray_positions,
]
