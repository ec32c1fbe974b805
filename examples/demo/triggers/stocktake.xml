<?xml version="1.0" encoding="UTF-8"?>
<trigger>
  <name>stocktake</name>
  <version>1</version>
  <class>time</class>
  <processid>stocktake</processid>
  <crontabentry>0/15 * * * * ?</crontabentry>
</trigger>
