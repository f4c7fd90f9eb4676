<!-- ClickHouse's users on the local stack. "capped" gets results cut short without an error. -->
<clickhouse>
  <profiles>
    <default/>
    <reader><readonly>1</readonly></reader>
    <capped><readonly>1</readonly><max_result_rows>1000</max_result_rows><result_overflow_mode>break</result_overflow_mode></capped>
  </profiles>
  <users>
    <default><password/></default>
    <reader><password>s3cret</password><profile>reader</profile></reader>
    <capped><password/><profile>capped</profile></capped>
  </users>
</clickhouse>
