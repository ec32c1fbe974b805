"""Draws docs/performance.svg from the rows for 16 clients in the first table of docs/performance.md."""

from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
LEFT, TOP, ROW, PIXELS_PER_PERCENT = 110, 50, 26, 4.2


def bar(place: int, name: str, rate: str, share: float, goal: str) -> str:
    y = TOP + place * ROW
    end = LEFT + share * PIXELS_PER_PERCENT
    colour = "#9aa4b0" if name == "dbos" else "#2563c9"
    shapes = (f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{name}</text>'
              f'<rect x="{LEFT}" y="{y}" width="{end - LEFT:.0f}" height="18" fill="{colour}"/>')
    if goal:
        mark = LEFT + float(goal) * PIXELS_PER_PERCENT
        shapes += f'<rect x="{mark:.0f}" y="{y - 2}" width="2" height="22" fill="#e8890c"/>'
        end = max(end, mark)
    return shapes + f'<text x="{end + 8:.0f}" y="{y + 14}">{share:g}%, {rate} a second</text>'


def main() -> None:
    lines = (DOCS / "performance.md").read_text().splitlines()
    rows = [[cell.strip(" `") for cell in line.split("|")[1:6]] for line in lines if "` | 16 |" in line]
    rows.sort(key=lambda row: -float(row[3]))
    bars = [bar(place, name, rate, float(share), goal) for place, (name, _, rate, share, goal) in enumerate(rows)]
    (DOCS / "performance.svg").write_text("\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{TOP + len(rows) * ROW + 10}"'
        ' font-family="sans-serif" font-size="13" fill="#1b2430">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT}" y="28" font-size="15">Share of the storage floor with 16 clients; goals in orange</text>',
        *bars, "</svg>\n"]))


if __name__ == "__main__":
    main()
