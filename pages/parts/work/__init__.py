"""Work that runs beside a page: jobs, previews and training."""
