"""What every plot shares: one look, and a way into a page."""

import base64
import io
import warnings

import matplotlib
from matplotlib.figure import Figure

BLUE, RED, GREEN, AMBER, GREY = "#1f5f9e", "#b83a26", "#1f7a4d", "#c58a12", "#8a9099"
WIDTH_INCHES = 10

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "figure.constrained_layout.use": True,
        "svg.fonttype": "none",  # the browser draws the text, in any script
        "svg.hashsalt": "earmark",  # the same plot gives the same bytes
        "text.parse_math": False,  # a $ in an assessor's name is only a $
    }
)


def figure(height_inches: float) -> Figure:
    return Figure((WIDTH_INCHES, height_inches))


def image_uri(drawn: Figure) -> str:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawn.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
