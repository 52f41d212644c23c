"""Office files, RTF and EPUB. anydoc reads them, once what it would misread has been mended."""
