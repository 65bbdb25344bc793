"""Tables, chart descriptions and wording, as plain data that any exporter can write."""
