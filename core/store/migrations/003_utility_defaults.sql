-- A start for a Chinese power utility. Every row can be changed or removed through the API.
INSERT INTO settings (kind, name, value) VALUES
  ('categories', 'fault-outage', '{"priority": "high", "description": "故障停电 Fault outage", "lifetime": "6h", "repeatWindow": "10m", "legallyRequired": true, "resend": {"every": "30m", "hours": ["00:00-24:00"]}}'),
  ('categories', 'disconnected', '{"priority": "high", "description": "已停电 Disconnection done", "lifetime": "24h", "repeatWindow": "10m", "legallyRequired": true, "resend": {"every": "30m", "hours": ["00:00-24:00"]}}'),
  ('categories', 'power-restored', '{"priority": "high", "description": "复电 Power restored", "lifetime": "6h", "repeatWindow": "1m", "resend": {"every": "30m", "hours": ["00:00-24:00"]}}'),
  ('categories', 'query-reply', '{"priority": "high", "description": "查询回复 Query reply", "lifetime": "1h", "repeatWindow": "10s", "receiptTimeout": "20m", "resend": {"max": 1, "every": "10m", "hours": ["00:00-24:00"]}}'),
  ('categories', 'bill', '{"priority": "medium", "description": "电费账单 Subscribed bill", "lifetime": "72h", "repeatWindow": "24h", "hours": ["08:00-21:00"]}'),
  ('categories', 'direct-debit', '{"priority": "medium", "description": "银行代扣 Direct debit", "lifetime": "72h", "repeatWindow": "24h", "hours": ["08:00-21:00"]}'),
  ('categories', 'prepaid-balance', '{"priority": "medium", "description": "余额预警 Prepaid balance warning", "lifetime": "24h", "repeatWindow": "12h", "hours": ["08:00-21:00"]}'),
  ('categories', 'disconnection-warning', '{"priority": "medium", "description": "停电预警 Disconnection warning", "lifetime": "48h", "repeatWindow": "12h", "hours": ["08:00-21:00"], "legallyRequired": true}'),
  ('categories', 'arrears', '{"priority": "low", "description": "欠费催缴 Arrears reminder", "lifetime": "72h", "repeatWindow": "24h", "hours": ["08:00-21:00"], "resend": {"nextDayWhenBusy": true}}'),
  ('categories', 'planned-outage', '{"priority": "low", "description": "计划停电 Planned outage", "lifetime": "72h", "repeatWindow": "24h", "hours": ["08:00-21:00"], "resend": {"nextDayWhenBusy": true}, "legallyRequired": true}'),
  ('categories', 'payment-received', '{"priority": "low", "description": "缴费成功 Payment received", "lifetime": "48h", "repeatWindow": "10m", "hours": ["08:00-21:00"], "resend": {"nextDayWhenBusy": true}}'),
  ('categories', 'tariff-tier', '{"priority": "low", "description": "阶梯电价 Tariff tier", "lifetime": "72h", "repeatWindow": "24h", "hours": ["08:00-21:00"], "resend": {"nextDayWhenBusy": true}}'),
  ('categories', 'new-connection', '{"priority": "low", "description": "业扩报装 New-connection progress", "lifetime": "72h", "repeatWindow": "24h", "hours": ["08:00-21:00"], "resend": {"nextDayWhenBusy": true}}');

-- From libphonenumber's carrier data.
INSERT INTO settings (kind, name, value)
SELECT 'prefixes', prefix, jsonb_build_object('carrier', carrier)
FROM (VALUES
  ('mobile', '1340 1341 1342 1343 1344 1345 1346 1347 1348 135 136 137 138 139 147 150 151 152 154 157 158 159 172 178 182 183 184 187 188 195 197 198 1703 1705 1706'),
  ('unicom', '130 131 132 145 155 156 166 167 171 175 176 185 186 196 1704 1707 1708 1709'),
  ('telecom', '133 153 173 174 177 180 181 189 190 191 193 199 1700 1701 1702'),
  ('broadnet', '192')
) AS carriers (carrier, prefixes), string_to_table(prefixes, ' ') AS prefix;

-- Published tables contradict each other. Since vacant and blacklisted end a message, those two hold only codes on which
-- a specification or two publishers agree. gsm-map applies to no channel until one is listed, because only some
-- carriers put those numbers in a receipt.
INSERT INTO settings (kind, name, value) VALUES
  ('receipt-codes', 'standard', '{"codes": {"EXPIRED": "handset_off", "DELETED": "carrier"}}'),
  ('receipt-codes', 'china-mobile', '{"codes": {"MK:0001": "vacant", "MN:0001": "vacant", "MK:0000": "vacant", "MK:0012": "vacant", "DB:0101":
    "vacant", "MK:0005": "suspended", "MI:0013": "suspended", "MN:0013": "suspended", "MK:0013": "suspended",
    "MK:0004": "suspended", "DB:0102": "suspended", "DB:0103": "suspended", "ID:0102": "suspended", "ID:0103":
    "suspended", "ID:0020": "suspended", "MK:0024": "handset_off", "MK:0008": "handset_off", "MK:0009":
    "handset_off", "MI:0024": "handset_off", "MK:0029": "handset_off", "MI:0029": "handset_off", "MN:0036":
    "handset_off", "DB:0141": "blacklisted", "DB:0144": "blacklisted", "MB:1077": "blacklisted", "MA:0051":
    "carrier", "MA:0052": "carrier", "MA:0053": "carrier", "MA:0054": "carrier", "IA:0051": "carrier", "IA:0052":
    "carrier", "IA:0053": "carrier", "IA:0054": "carrier", "DA:0051": "carrier", "DA:0052": "carrier", "DA:0053":
    "carrier", "DA:0054": "carrier", "MK:0036": "carrier", "MK:0041": "carrier", "MK:0045": "carrier", "MK:0048":
    "carrier", "MK:0051": "carrier", "MK:0052": "carrier", "MK:0053": "carrier", "MK:0054": "carrier", "MK:0055":
    "carrier", "MK:0056": "carrier", "MK:0057": "carrier", "MK:0058": "carrier", "MK:0061": "carrier", "MK:0062":
    "carrier", "MK:0063": "carrier", "MK:0065": "carrier", "MK:0066": "carrier", "MK:0068": "carrier", "MB:1026":
    "carrier", "MB:0088": "carrier", "MB:1078": "carrier", "ID:0070": "carrier", "DB:0505": "carrier", "DB:0010":
    "carrier", "ID:0008": "carrier", "MB:1070": "carrier", "DB:0139": "carrier", "DB:0142": "carrier", "DB:0143":
    "carrier"}}'),
  ('receipt-codes', 'china-unicom', '{"codes": {"25": "handset_off", "4": "handset_off", "219": "handset_off", "29": "vacant", "1": "vacant", "5":
    "suspended", "182": "suspended", "13": "suspended", "108": "suspended", "69": "blacklisted", "11": "carrier",
    "21": "carrier", "22": "carrier", "23": "carrier", "32": "carrier", "33": "carrier"}, "protocols": ["sgip"]}'),
  ('receipt-codes', 'china-telecom', '{"codes": {"001": "handset_off", "602": "handset_off", "702": "handset_off", "640": "vacant", "701": "vacant",
    "705": "suspended", "601": "suspended", "005": "blacklisted", "006": "carrier", "009": "carrier", "010":
    "carrier"}, "protocols": ["smgp"]}'),
  ('receipt-codes', 'gsm-map', '{"codes": {"1": "vacant", "6": "handset_off", "27": "handset_off", "33": "handset_off", "13": "suspended",
    "5": "carrier", "21": "carrier", "34": "carrier", "35": "carrier", "36": "carrier"}, "channels": []}');
