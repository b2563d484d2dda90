"""Around the loop: the settings, the driver that runs it, and the record that it leaves."""
