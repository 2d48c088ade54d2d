"""A folder for each language, with its printer and its template."""
