"""What the server does outside any page: its guard, routes, start-up and downloads."""
