"""What English abbreviations and symbols stand for. `earmark.corpus.context` decides where each applies."""

from earmark.corpus.numerals import CURRENCIES, MONTHS

ITSELF = "*"


def _table(text: str) -> dict[str, list[str]]:
    entries = (entry.split("=") for entry in text.split(";"))
    return {key: names.strip().split("|") for keys, names in entries for key in keys.split()}


SYMBOLS = {"&": ["and"], "%": ["percent"], "+": ["plus"], "=": ["equals"], "@": ["at"], "×": ["times", "by"]}
SYMBOLS |= {"°": ["degrees", "degree"], "#": ["number", ""], "÷": ["divided by"], "¢": ["cents", "cent"]}
SYMBOLS |= {"°c": ["degrees celsius", "degrees centigrade", "degrees", "degrees c.", "degree celsius"]}
SYMBOLS |= {"°f": ["degrees fahrenheit", "degrees", "degrees f.", "degree fahrenheit"]}
SYMBOLS |= {sign: [units, unit] for sign, (unit, units, *_) in CURRENCIES.items()}

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CALENDAR = {name[:3]: name for name in MONTHS + WEEKDAYS if name != "may"}
CALENDAR |= {"sept": "september", "tues": "tuesday", "weds": "wednesday", "thur": "thursday", "thurs": "thursday"}

UNITS = _table(
    """
    am = a. m.; pm = p. m.; ms = millisecond(s); s sec secs = second(s); min mins = minute(s); h hr hrs = hour(s);
    wk wks = week(s); mo mos = month(s); yr yrs = year(s);
    mm = millimeter(s); cm = centimeter(s); m = meter(s)|million|mile(s)|minute(s); km kms = kilometer(s);
    in = *|inch(es); ft = feet|foot; yd yds = yard(s); mi = mile(s); sq = square; ha = hectare(s);
    mg = milligram(s); g = gram(s); kg kgs = kilogram(s)|kilo(s); t = ton(s); oz = ounce(s); lb lbs = pound(s);
    ml = milliliter(s); l = liter(s); gal = gallon(s); pt pts = pint(s)|point(s);
    tsp = teaspoon(s); tbsp = tablespoon(s); cal = calorie(s); kcal = kilo calorie(s)|calorie(s);
    mph = mile(s) per hour|mile(s) an hour; kph kmh = kilometer(s) per hour|kilometer(s) an hour|k. p. h.;
    kb = kilobyte(s); mb = megabyte(s); gb = gigabyte(s); tb = terabyte(s); db = decibel(s);
    v = volt(s); w = watt(s); kw = kilowatt(s); kwh = kilowatt hour(s); mw = megawatt(s);
    hz = hertz; khz = kilo hertz; mhz = megahertz; ghz = gig a hertz;
    c = *|celsius|degree(s) celsius|cent(s); f = *|fahrenheit|degree(s) fahrenheit;
    k = *|thousand; bn = billion; p = *|pence; x = times|by;
    usd = u. s. dollar(s)|dollar(s)|u. s. d.; gbp = pound(s)|g. b. p.; eur = euro(s); rmb cny = yuan|r. m. b.
    """
)
CURRENCY_CODES = {"usd": "$", "aud": "$", "cad": "$", "gbp": "£", "eur": "€", "jpy": "¥", "inr": "₹", "rs": "₹"}
DOLLAR_COUNTRIES = _table(
    "us = u. s.|american; a au = australian; c ca = canadian; nz = new zealand; hk = hong kong; s sg = singapore"
)
BEFORE_NUMBERS = {"no": "number", "nos": "numbers", "p": "page", "pp": "pages", "fig": "figure", "vol": "volume"}
BEFORE_NUMBERS |= {"ch": "chapter", "ext": "extension", "rm": "room", "apt": "apartment", "tel": "telephone"}

# After these, even I, V or X alone may be a Roman numeral.
NUMBERED = frozenset(
    """
    act appendix article book chapter class grade level part phase scene section stage table type unit volume war
    alexander catherine charles darius edward elizabeth ferdinand francis frederick george henry james john leo louis
    mary napoleon nicholas paul peter philip pius richard wilhelm william
    """.split()  # noqa: SIM905
)
