"""What a page shows and saves: charts and tables, each under the stem of its file's name."""

from playtype.report.charts.chart import Chart
from playtype.report.table import Table

Exhibit = tuple[str, Chart | Table]
