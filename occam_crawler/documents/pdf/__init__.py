"""PDF: liteparse finds the layout and does OCR, and PDFium gives the second reading."""
