# A sample for /etc/ch2hive/jobs.yaml. docs/job-file.md describes every key.

clickhouse: clickhouse://reader:${CH_PASSWORD}@ch1:9000,ch2:9000
hive: hive2://etl@hs2:10000

defaults:
  lookback: 3 # each run also repairs the three days before

jobs:
  # Columns, format, date column and the spelling of partitions all come from the two tables.
  statistics:
    source: hurys_jw.dwd_statistics
    target: hurys_db.dwd_statistics

  # A partition for each hour.
  orders:
    source: product.orders
    target: dwd.orders
    date_column: paid_at
    partition: {region: east, pt: "{yyyyMMddHH}"}
    where: order_revenue > 0
    columns: {sku_id: skuId, note: "substringUTF8(note, 1, 200)"}

  # The whole table, once a day.
  devices:
    source: hurys_jw.devices
    target: hurys_db.devices
    date_column: none
    lookback: 0
