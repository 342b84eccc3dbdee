"""Labels for a list of economies, so that typing a country's usual name finds it first."""

from collections.abc import Iterable

from tsengine.data.bank.bundled import extract_economies
from tsengine.data.bank.records import Economy

# Where the Bank's name is not the usual one, or has changed: the name to show, then any others.
USUAL_NAMES = {
    "ARE": ("United Arab Emirates", "UAE"),
    "CIV": ("Côte d'Ivoire", "Cote d'Ivoire", "Ivory Coast"),
    "COD": ("Congo, Dem. Rep.", "DRC", "DR Congo", "Democratic Republic of the Congo"),
    "COG": ("Congo, Rep.", "Brazzaville"),
    "CPV": ("Cabo Verde", "Cape Verde"),
    "CZE": ("Czechia", "Czech Republic"),
    "GBR": ("United Kingdom", "UK", "Great Britain"),
    "KGZ": ("Kyrgyzstan", "Kyrgyz Republic"),
    "KNA": ("St. Kitts and Nevis", "Saint Kitts"),
    "KOR": ("South Korea", "Korea, Rep."),
    "LAO": ("Laos", "Lao PDR"),
    "LCA": ("St. Lucia", "Saint Lucia"),
    "MAC": ("Macao SAR, China", "Macau"),
    "MKD": ("North Macedonia",),
    "MMR": ("Myanmar", "Burma"),
    "NLD": ("Netherlands", "Holland"),
    "PRK": ("North Korea", "Korea, Dem. People's Rep."),
    "PSE": ("West Bank and Gaza", "Palestine"),
    "SVK": ("Slovakia", "Slovak Republic"),
    "SWZ": ("Eswatini", "Swaziland"),
    "TLS": ("Timor-Leste", "East Timor"),
    "TUR": ("Türkiye", "Turkiye", "Turkey"),
    "VCT": ("St. Vincent and the Grenadines", "Saint Vincent"),
    "VNM": ("Viet Nam", "Vietnam"),
}
FIRST = ("USA", "GBR")  # or else "US" would find Australia, and "UK" Ukraine


def economy_labels(listed: Iterable[Economy]) -> dict[str, str]:
    """Label each economy by its code, with countries first and groups after them.

    `listed` adds to the economies of the bundled extract. Those keep their labels, so that a choice
    survives the arrival of the Bank's own list.
    """
    economies = {economy.code: economy for economy in [*listed, *extract_economies()]}
    names = {code: USUAL_NAMES.get(code, (economy.name,)) for code, economy in economies.items()}
    countries = [names[code][0] for code, economy in economies.items() if not economy.is_aggregate]

    def place(code: str) -> tuple[bool, bool, str, int]:
        """Sort by name, but put Guinea before Equatorial Guinea, and so for all such pairs."""
        name = names[code][0]
        earliest = min([name, *(other for other in countries if other.endswith(f" {name}"))])
        return code not in FIRST, economies[code].is_aggregate, earliest, len(name)

    labels = {}
    for code in sorted(economies, key=place):
        name, *others = names[code]
        if economies[code].is_aggregate:
            others.append("group")
        labels[code] = f"{name} ({'; '.join([code, *others])})"
    return labels
