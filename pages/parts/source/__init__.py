"""Where a page's table comes from: uploading, reading, the target and the columns."""
