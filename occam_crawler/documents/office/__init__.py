"""Office files, RTF and EPUB. anydoc reads most, once what it would misread has been mended."""
