"""The columns of a table of references, and the tags that each format has for them."""

from __future__ import annotations

LEARNED_FROM = ("title", "abstract")  # The other fields differ by database, and may hold an earlier screener's verdict.
LISTS = ("authors", "keywords", "url", "database")  # Their cells hold several values.
SEPARATOR = "; "

FORMATS = ("RIS", "PubMed", "Web of Science", "EndNote", "RefWorks", "BibTeX", "Ovid", "Cochrane")
# For each column, the tags in each of FORMATS. Of tags with a comma between them the first that is filled counts.
# Those with a plus are joined. RIS is written with its first tag.
_TAGS = {
    "title": ("TI,T1,CT,BT", "TI,BTI", "TI", "%T", "T1", "title", "TI", "TI"),
    "abstract": ("AB,N2", "AB,OAB", "AB", "%X", "AB", "abstract", "AB", "AB"),
    "authors": ("AU,A1", "FAU,AU,CN", "AF,AU", "%A", "A1", "author", "FA,AU", "AU"),
    "year": ("PY,Y1,DA", "DP", "PY,EA", "%D", "YR", "year,date", "YR,DP", "YR"),
    "journal": ("T2,JF,JO,JA,J2", "JT,TA", "SO", "%J,%B", "JF,JO", "journal,journaltitle,booktitle", "JN,SO", "SO"),
    "keywords": ("KW", "OT+MH", "DE+ID", "%K", "K1", "keywords+author_keywords", "KW+MH", "KY"),
    "volume": ("VL", "VI", "VL", "%V", "VO", "volume", "VO", "VL"),
    "issue": ("IS", "IP", "IS", "%N", "IS", "number", "IP", "NO"),
    "first page": ("SP", "PG", "BP", "%P", "SP", "pages", "PG", "PG"),
    "last page": ("EP", "", "EP", "", "OP", "", "", ""),
    "doi": ("DO,DI", "AID+LID", "DI", "%R", "DO", "doi", "DO", "DOI"),
    "url": ("UR", "", "", "%U", "UL,LK", "url", "UR", "US"),
    "issn": ("SN", "IS", "SN", "%@", "SN", "issn,isbn", "IS", "SN"),
    "publisher": ("PB", "PB", "PU", "%I", "PB", "publisher", "PB", "PB"),
    "language": ("LA", "LA", "LA", "%G", "LA", "language", "LG", "LA"),
    "type": ("TY", "PT", "PT", "%0", "RT", "@", "PT", "PT"),
    "accession": ("AN", "PMID", "UT", "%M", "AN", "key", "UI,AN", "ID"),
    "database": ("DB", "", "", "%~", "DB", "source", "DB", ""),
    "notes": ("N1", "", "", "%Z", "NO", "note", "", ""),
}
COLUMNS = tuple(_TAGS)
RIS_TAGS = {column: tags[0].partition(",")[0] for column, tags in _TAGS.items()}

# RIS's types, with the other formats' words for them.
_TYPES = {
    "JOUR": ("j", "article", "journal article"),
    "BOOK": ("b", "book", "book, whole"),
    "CHAP": ("incollection", "inbook", "book section", "book, section"),
    "CPAPER": ("c", "inproceedings", "conference", "conference paper", "conference proceedings"),
    "THES": ("phdthesis", "mastersthesis", "thesis", "dissertation/thesis"),
    "RPRT": ("techreport", "report"),
}
RIS_TYPES = {word: ris_type for ris_type, words in _TYPES.items() for word in words}


def tags_of(format: str) -> dict[str, list[list[str]]]:
    """For each column, its choices in order, each of which is some tags to join."""
    number = FORMATS.index(format)
    return {column: [choice.split("+") for choice in tags[number].split(",")] for column, tags in _TAGS.items()}
