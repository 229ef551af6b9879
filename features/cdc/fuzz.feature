@fuzz @OP-1
Feature: Fuzzing with seed 15
  The first 250 cases of `sinkcheck fuzz --seed 15 --print` that have no large write, sweep or stall, since other scenarios have
  those. They are stored, and not drawn in each run, so that an id names the same case in every release.

  Scenario: Case 1
    Given the settings
      | streamKeyPrefix     | ""    |
      | metadataFieldPrefix | " "   |
      | binaryEncoding      | HEX   |
      | includeBeforeImage  | false |
      | emitMarkerEvents    | false |
      | pipelineBatchSize   | 5     |
    And the entity "Order Items" with the key "say \"hi\""
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op | transaction | ts_ms | "back\\slash": MAP | key: STRING | 2: MAP | "say \"hi\"": BIG_INTEGER | payload: LOCAL_DATE_TIME      |
      | before |  |  | {名前: BIG_INTEGER 7, "": {}} | "😀\u{8}{entity}𖲋" | {"a.b": SHORT 18939, "": BYTE_ARRAY "/w==", data: {__proto__: BOOLEAN false, " padded ": {}}} | -1 | null                          |
      | insert |  |  | (absent) | (absent) | (absent) | -1 | (absent)                      |
      | before |  |  | null | ".\\u0041Ada+OK\r\n" | {"a.b": [{" ": BIG_INTEGER 494, a: BOOLEAN true}, [], BIG_INTEGER null, STRING ""], _nulls: [STRING "-0名前\\\u{10ffff}", {名前: {"a\|b": STRING "NULL[1]", MAXLEN: LOCAL_TIME 23:59:59.999999999}, " ": STRING "। "}], before: BYTE_ARRAY ""} | -30469040906273098099006340893057146 | 0289-05-18T00:00:00           |
      | insert |  |  | {} | "a\u{c}béAda" | {tenant: LONG null, MAXLEN: [BIG_INTEGER -4508052110809520625, [BIG_DECIMAL 0E+3, LOCAL_DATE_TIME 0099-12-31T10:15:00.000000001, [], []], INT 180658225], before: {" ": DOUBLE -0.0}} | -30469040906273098099006340893057146 | null                          |
      | before |  |  | null | "NULL挕ࡕ" | {"": LOCAL_DATE 0001-01-01} | -5964503191000933566708973060367287009504460741252 | 3225-07-23T02:15:15.1         |
      | update | "null" | 1687588338683 | (absent) | (absent) | (absent) | -5964503191000933566708973060367287009504460741252 | (absent)                      |
      | delete |  |  | {" ": FLOAT -1013.2367} | "𘚞\u{1}൮10:15:00é" | {MAXLEN: [BOOLEAN false, OTHER "a\u{feff}b", DOUBLE NaN, BYTE_ARRAY ""], payload: [], _op: [[], [LONG 9007199254740993, {}, ARRAY null]]} | 5023050298222103741100004218196036668240003 | 8114-07-19T10:15:00.000000001 |
    And the source sends
      | op     | transaction | ts_ms         | "back\\slash": MAP                            | key: STRING | 2: MAP                               | "say \"hi\"": BIG_INTEGER | payload: LOCAL_DATE_TIME |
      | delete | "1e3"       | 1762466413452 | {"two\nlines": {}, null: BYTE -128, _ops: {}} | ""          | {z: STRING "Z", name: BIG_INTEGER 0} | 0                         | 5818-07-13T02:15:15.1    |
    And the source sends
      | op | snapshot | transaction | ts_ms | "back\\slash": MAP | key: STRING | 2: MAP | "say \"hi\"": BIG_INTEGER | payload: LOCAL_DATE_TIME   |
      | insert | true | "1e3" |  | {name: BOOLEAN true, "": FLOAT 1.2168976e33, _ops: DOUBLE 0.30000000000000004} | "İ" | {data: LOCAL_TIME 02:15:15.1} | -68108102010416596882 | 7910-11-25T19:41:53.18     |
      | delete | true |  |  | {} | "007" | {"a.b": SHORT -6513, z: BIG_INTEGER 0, null: {amount: OFFSET_DATE_TIME 0001-01-01T14:09:21.36092Z}} | 18446744073709551616 | 2024-12-30T21:48:23        |
      | insert | true | "0/16B3748" | 1093902075144 | (absent) | (absent) | (absent) | 18446744073709551616 | (absent)                   |
      | insert | true | "9007199254740993" |  | (absent) | (absent) | (absent) | 0 | (absent)                   |
      | insert |  |  |  | null | "+OK\r\n" | {} | 18446744073709551616 | 5293-03-08T21:58:17.464447 |
    Then the streams match the reference encoder

  Scenario: Case 2
    Given the settings
      | streamKeyTemplate   | "{Scope}.{collection}" |
      | jsonFieldName       | _op                    |
      | metadataFieldPrefix | __                     |
      | nullValueMode       | sentinel               |
      | nullSentinel        | "\\N"                  |
      | includeBeforeImage  | true                   |
      | pipelineBatchSize   | 5                      |
    And the entity "表" with the keys "ID", "10"
    And the entity's schema is shop
    And the entity's streamKey is "{entity}"
    When the source sends
      | op     | snapshot | transaction        | ts_ms         | "a.b": BIG_INTEGER                                 | ID: BIG_INTEGER        | 10: FLOAT       | after: STRING         |
      | before |          |                    |               | 45900223759908003235802646000034500025002          | 2                      | 3.4028235e38    | "é"                  |
      | update |          |                    |               | -1                                                 | 2                      | 3.4028235e38    | ""                    |
      | before |          |                    |               | -7707715679309840630580113286680944308507702450867 | null                   | 5.372755e17     | "'"*374               |
      | update | true     | "9007199254740993" |               | (absent)                                           | null                   | 5.372755e17     | (absent)              |
      | before |          |                    |               | null                                               | null                   | -274083730000.0 | "*"                   |
      | update |          |                    |               | null                                               | null                   | -274083730000.0 | "\"_1.0E7\u{0}007"    |
      | delete | true     | "0/16B3748"        | 1184491146428 | null                                               | 9506690340871889003855 | -22145318.0     | "007😀a\u{2028}bNULL仭" |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a.b": BIG_INTEGER | ID: BIG_INTEGER | 10: FLOAT | after: STRING      |
      | insert | "a \"b\" \\ü" | 1219116033415 |  |  | -3612325732150298070 | 10971532003350606478828370830780080 | 2.4913342e38 | " (absent)\u{8}uİ" |
      | delete | "9007199254740993" |  |  |  | -8757837111000931200408087848203172 | -15012740250780 | -4911455000.0 | "é"                |
      | before |  |  |  |  | 1000000000000000000000000 | 1000000000000000000000000 | -Infinity | "𛔨名前'"             |
      | update |  |  | "0/16B3748" | 1356311056868 | (absent) | 1000000000000000000000000 | -Infinity | (absent)           |
      | delete |  |  |  |  | null | 0 | -0.9031407 | "{}"               |
      | delete |  |  |  |  | -7004113 | -85009901927400007060002660300880694076090817 | 0.1 | "ଖ\u{1},,৙"        |
    Then the streams match the reference encoder

  Scenario: Case 3
    Given the settings
      | streamKeyPrefix    | "ü $1\\"      |
      | jsonFieldName      | données       |
      | nullValueMode      | OMIT_AND_LIST |
      | nullSentinel       | "<nil>"       |
      | includeBeforeImage | false         |
      | emitMarkerEvents   | false         |
      | trimApproximate    | true          |
    And replies arrive one byte at a time
    And the entity "a.b" with no key
    And the connection is cut after XADD 3
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | _id: MAP | z: OFFSET_DATE_TIME | 名前: MAP                                                      |
      | before |  |  |  | {" ": INT 7, null: {" padded ": [STRING "İ", LOCAL_TIME 12:00:00]}, key: DOUBLE null} | 9999-12-31T19:12:40.8140466+05:30 | {}                                                           |
      | update |  | "0/16B3748" | 1729773333747 | {} | 1970-01-01T20:04:08+05:30 | {before: LOCAL_DATE_TIME 1582-10-10T10:02:05.81968, name: OFFSET_DATE_TIME 3248-09-20T12:23:04.2-00:30, _id: STRING "::"} |
      | insert | true |  |  | {} | 0919-12-06T10:15:00.000000001+05:45 | {}                                                           |
      | before |  |  |  | null | 1969-12-31T22:55:42.499487Z | null                                                         |
      | update |  | "null" | 1452846371648 | (absent) | (absent) | (absent)                                                     |
      | insert |  |  |  | {__op: LOCAL_TIME 16:19:34.26439, " padded ": FLOAT 1.0E7} | null | {_Op: BYTE -92, a: FLOAT 0}                                  |
    And the source sends
      | op | snapshot | transaction | _id: MAP | z: OFFSET_DATE_TIME | 名前: MAP                                  |
      | before |  |  | {a: [BYTE_ARRAY "PHz6Ksdq6Q4="]} | null | {}                                       |
      | update |  |  | {z: SHORT null, 2: [LOCAL_DATE_TIME 0099-12-31T19:19:55.60328003, [OFFSET_DATE_TIME 8509-04-13T00:00:00-00:30, STRING "0"]]} | 8202-09-14T18:41:58.137539120-03:30 | {"a.b": []}                              |
      | before |  |  | null | 7409-04-09T16:59:55.21-00:30 | {}                                       |
      | update | true | "tx-41" | {} | 6230-06-02T02:24:44.3205-03:30 | {null: INT 1000, "back\\slash": BYTE -1} |
    Given the entity "naïve" with the key "__op"
    And the connection is cut after XADD 1
    When the source sends
      | op     | snapshot | transaction | ts_ms         | "a,b": ARRAY                                                 | __op: LONG           | name: STRING | "a:b": STRING |
      | insert | true     | "0/16B3748" | 1911755521761 | [{_ops: LONG 5747918038691757298, op: BYTE_ARRAY "ZOg="}, LONG null] | -8251428905349961505 | ""           | "\u{10ffff}"  |
      | before |          |             |               | []                                                           | -5391613165538827423 | ""           | ","           |
      | update |          |             |               | null                                                         | -5391613165538827423 | "é"         | "$1"          |
    Then the streams match the reference encoder

  Scenario: Case 4
    Given the settings
      | nullSentinel    | "<nil>" |
      | binaryEncoding  | BASE64  |
      | trimApproximate | true    |
      | trimMaxLen      | 1       |
    And the entity "$1" with the key "__op"
    And the entity's schema is " "
    When the source sends
      | op     | snapshot | transaction        | ts_ms | snapshot transaction | __op: BIG_INTEGER                                     |
      | delete |          | "a \"b\" \\ü"      |       | "9007199254740993"   | -3005650246                                           |
      | insert |          | "9007199254740993" | 0     |                      | null                                                  |
      | delete | true     |                    |       |                      | 54900910551060898048000014200073533080702513000205033 |
      | before |          |                    |       |                      | 3272478010008001037450061096182772580904099000        |
      | update |          |                    |       |                      | 3272478010008001037450061096182772580904099000        |
    And the source sends
      | op     | snapshot | transaction        | snapshot transaction | __op: BIG_INTEGER         |
      | delete | true     | "0/16B3748"        |                      | 600072930190490040        |
      | before |          |                    |                      | 1000000000000000000000000 |
      | insert |          |                    |                      | 1000000000000000000000000 |
      | before |          |                    |                      | -1                        |
      | update |          |                    |                      | -1                        |
      | before |          |                    |                      | null                      |
      | update |          | "9007199254740993" | "0/16B3748"          | null                      |
    Given the entity "t" with the keys "MAXLEN", "__proto__"
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op | snapshot | transaction | ts_ms | MAXLEN: LOCAL_DATE | 10: STRING | __proto__: STRING | null: OFFSET_DATE_TIME | op: BOOLEAN | "a,b": DOUBLE | "😀": OTHER                             |
      | before |  |  |  | 9999-12-31 | "緣" | "," | 1970-01-01T00:00:00+05:30 | true | 0 | "POINT (1 2)"                          |
      | update | true |  |  | 9999-12-31 | "\\" | "," | 8043-02-28T12:00:00-03:30 | false | -3.233451072439868e66 | null                                   |
      | insert | true | "tx-41" | 1956591005185 | null | "{entity}" | null | 8797-06-21T17:11:51.709-03:30 | true | -Infinity | "123e4567-e89b-12d3-a456-426614174000" |
      | update | true | "a \"b\" \\ü" | 1792130201182 | 3812-05-27 | "a\u{a0}b" | "\"" | 3302-12-18T06:26:17.85+05:30 | false | 0 | "POINT (1 2)"                          |
    Given the connection is cut after XADD 4
    When the source sends
      | op | snapshot | transaction | ts_ms | MAXLEN: LOCAL_DATE | 10: STRING | __proto__: STRING | null: OFFSET_DATE_TIME | op: BOOLEAN | "a,b": DOUBLE | "😀": OTHER                             |
      | update |  |  |  | 2024-02-29 | "::null{}a::" | "" | 1582-10-10T02:15:15.1+14:00 | true | 0.30000000000000004 | "\u{1b}[31mZ"                          |
      | insert |  | "tx-41" | 1101326184134 | 0099-12-31 | null | "a\u{2028}béİ" | 0099-12-31T00:00:00-00:30 | false | 1.7976931348623157E308 | "42"                                   |
      | delete |  | "1e3" |  | 2257-02-10 | (absent) | "" | (absent) | (absent) | (absent) | (absent)                               |
      | delete |  |  |  | 1970-01-01 | ":é" | ":ࣃ1.0E7" | null | null | 5.400499157652675e86 | "123e4567-e89b-12d3-a456-426614174000" |
      | delete | true |  |  | 1969-12-31 | (absent) | "ß" | (absent) | (absent) | (absent) | (absent)                               |
    Then the streams match the reference encoder

  Scenario: Case 5
    Given the settings
      | nullValueMode     | SENTINEL |
      | binaryEncoding    | HEX      |
      | pipelineBatchSize | 2        |
      | trimStrategy      | MaxLen   |
      | trimMaxLen        | 1000     |
    And the entity "t" with the key "id"
    And the entity's streamKey is "{entity}"
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op     | transaction | ts_ms | id: BIG_INTEGER                           |
      | insert |             |       | 30700100160862114700593698408365079456333 |
      | before |             |       | 18446744073709551616                      |
      | insert | "tx-41"     | -1    | 18446744073709551616                      |
    And the source sends
      | op       | transaction | ts_ms         | id: BIG_INTEGER |
      | truncate |             |               | (absent)        |
      | before   |             |               | 0               |
      | update   | "1e3"       | -1            | 0               |
      | before   |             |               | 12010005124200  |
      | update   | "tx-41"     | 1738671731188 | 12010005124200  |
    Then the streams match the reference encoder

  Scenario: Case 6
    Given the settings
      | payloadLayout      | FLAT   |
      | nullSentinel       | "\\N"  |
      | binaryEncoding     | hex    |
      | includeBeforeImage | true   |
      | trimStrategy       | MAXLEN |
      | trimMaxLen         | 1      |
    And the connection setting databaseName is "5"
    And the entity "$1" with the key "MAXLEN"
    And the entity's schema is dbo
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op       | snapshot | transaction   | ts_ms         | snapshot transaction | snapshot ts_ms | MAXLEN: INT |
      | delete   | true     |               |               | "0/16B3748"          | 1862891874429  | -2147483648 |
      | before   |          |               |               |                      |                | -1          |
      | update   | true     |               |               |                      |                | -1          |
      | truncate | true     |               |               |                      |                | (absent)    |
      | insert   |          |               |               |                      |                | 193483245   |
      | truncate |          | "a \"b\" \\ü" | 1483079988548 |                      |                | (absent)    |
    And the source sends
      | op     | snapshot | snapshot transaction | snapshot ts_ms | MAXLEN: INT |
      | before |          |                      |                | -841820030  |
      | update |          | "9007199254740993"   | 1324297754765  | -841820030  |
      | insert |          |                      |                | 2147483647  |
      | before |          |                      |                | -1          |
      | update | true     | "9007199254740993"   | 1              | -1          |
    Then the streams match the reference encoder

  Scenario: Case 7
    Given the settings
      | nullSentinel              | NULL  |
      | includeBeforeImage        | false |
      | trimStrategy              | MINID |
      | trimMinIdRetentionSeconds | 3600  |
    And the entity "$1" with the keys "10", "a", "2"
    And the key mapping
      | prefix    | "ü:" |
      | separator | "."  |
    When the source sends
      | op     | 10: STRING     | __op: FLOAT | tenant: STRING | a: INT     | "*": OFFSET_DATE_TIME               | 2: STRING | "say \"hi\"": BIG_DECIMAL |
      | insert | "\|1.0E7"      | (absent)    | (absent)       | 1652280626 | (absent)                            | "true"    | (absent)                  |
      | delete | "\u{7f}\u{7f}" | NaN         | null           | -691675518 | 2024-02-29T00:00:00+05:45           | null      | 23.50                     |
      | before | "1.0E7"        | null        | null           | null       | 1970-01-01T00:00:00+05:30           | "Zé"      | -509050027028.00993       |
      | update | "1.0E7"        | -195997.2   | "0"            | null       | 9969-12-12T10:15:00.000000001+14:00 | "Zé"      | -0.5060055025300          |
    Then the streams match the reference encoder

  Scenario: Case 8
    Given the settings
      | streamKeyPrefix   | ""     |
      | payloadLayout     | JSON   |
      | binaryEncoding    | base64 |
      | trimApproximate   | false  |
      | pipelineBatchSize | 1      |
    And the entity "{x}" with the keys "_Op", "tenant"
    And the entity's schema is shop
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _ops: ARRAY | _Op: LONG | after: DOUBLE | amount: STRING | "*": LOCAL_DATE_TIME | tenant: OFFSET_TIME | _op: STRING |
      | before |  |  |  |  |  | [[[[[[[[[[[[[[[[[[[OFFSET_TIME 23:59:59.999999999+05:45]]]]]]]]]]]]]]]]]]] | 0 | 0 | "\r\n" | 2024-12-30T23:59:59.999999999 | 23:59:59.999999999-08:00 | ""          |
      | update |  | "0/16B3748" | 1189335609338 |  |  | [LOCAL_DATE_TIME 1969-12-31T12:00:00, [BIG_DECIMAL 23.50]] | 0 | 1.0738572374353937e-76 | "</b>&amp;" | 1387-05-27T03:34:13.39740712 | 23:59:59.999999999-08:00 | "\u{0}"     |
      | insert |  |  |  |  |  | [{}, LOCAL_DATE_TIME 0337-05-23T20:11:41.10001000] | 9223372036854775807 | 1e21 | "" | 1969-12-31T12:14:33.4 | 23:59:59.999999999-12:00 | null        |
      | insert |  | "9007199254740993" |  |  |  | [] | 0 | 0.1 | "{entity}\t𚽹" | null | 00:00:00-08:00 | null        |
      | before |  |  |  |  |  | [BYTE_ARRAY "AAA=", BYTE 57] | -8724495738010342123 | 2.4242701832712778e187 | "é" | 2101-04-13T18:29:33.51303 | 15:29:26.04900+14:00 | " "         |
      | truncate | true | "tx-41" | 1069191994544 | "a \"b\" \\ü" | 1852324869602 | [] | -8724495738010342123 | 9.151897916891393e-41 | "/\\u0041\\n/" | 7435-01-19T09:54:24.24805 | 15:29:26.04900+14:00 | "a\u{1f}b"  |
      | insert |  |  |  |  |  | [{}, [INT 1531218647, [{_id: LONG -3917655482991038555}], FLOAT -2.9100917e37, SHORT 10727], LONG -6232531618079304383] | 9007199254740993 | 0.30000000000000004 | "\r\n" | 9999-12-31T12:00:00 | 10:15:00.000000001+05:45 | "\""        |
    Then the streams match the reference encoder

  Scenario: Case 9
    Given the settings
      | nullValueMode      | sentinel |
      | nullSentinel       | "<nil>"  |
      | binaryEncoding     | BASE64   |
      | includeBeforeImage | false    |
    And the entity "a\\b" with the key "a"
    When the source sends
      | op | "*": OTHER | 10: ARRAY | "two\nlines": MAP | a: INT     |
      | before | "42" | [[], OTHER "POINT (1 2)", LOCAL_TIME 10:15:00] | {" ": {}, "": LOCAL_TIME 14:42:07.050, MAXLEN: BIG_INTEGER 804689986067006000213773091045604021824609036090884805447} | 2006937236 |
      | update | "nullé0070" | [LOCAL_DATE 2024-02-29, [BYTE -36, {}, BIG_DECIMAL -14.04342005121100660400], {_Op: BOOLEAN false, naïve: DOUBLE -5.279961855357133e30, name: BOOLEAN false}, LOCAL_DATE 0001-01-01] | {a: BIG_INTEGER 30002095002026032025030000807700679009, after: SHORT -32768} | 2006937236 |
      | before | "'" | [BYTE_ARRAY "sNnkG8zK8w=="] | {"*": BIG_DECIMAL 780015321.60507806, MAXLEN: DOUBLE 100} | 7          |
      | update | "123e4567-e89b-12d3-a456-426614174000" | [LONG -708930624785130943, {}] | {"Full Name": INT 1918556752, naïve: OTHER "\|"} | 7          |
      | insert | "a\u{85}b\nnull" | [INT -1742510016, [OFFSET_TIME 10:15:00+05:30, {"back\\slash": [LONG -9223372036854775808, BYTE_ARRAY "", INT -1, OTHER "42"]}]] | {__op: LOCAL_TIME 02:15:15.1, data: BIG_DECIMAL 41522099006811300.16210E-30} | 227982638  |
    Given the entity "t" with the keys "tenant", "amount", "*"
    And the entity's pipelineBatchSize is 4
    And the connection is cut before XADD 2
    When the source sends
      | op | snapshot | transaction | ts_ms | tenant: BIG_INTEGER | _ops: MAP | op: ARRAY | after: SHORT | ID: ARRAY | null: OFFSET_TIME | amount: LONG | "*": INT  |
      | before |  |  |  | -47311 | {"two\nlines": {"a\|b": STRING "", "two\nlines": INT -2147483648, op: LOCAL_DATE 9253-02-21}, 10: [{}, BOOLEAN true]} | [{id: OFFSET_TIME 10:15:00.000000001+05:30, _ops: [BIG_DECIMAL 7E+3]}, {z: LOCAL_DATE 7261-02-18}, FLOAT -0.22548875, LONG 9065907541648802403] | 14232 | [[[[[[[[[[[[[[[[STRING "'"]]]]]]]]]]]]]]]] | 01:35:18.522705-03:30 | null | 254423375 |
      | update |  | "007" | 1890156525117 | -47311 | {} | [INT 611710507, BOOLEAN true] | 32767 | [[[[[[OFFSET_TIME 10:11:53.0071033+00:00]]]]]] | 18:30:51.7240-00:30 | null | 254423375 |
      | insert | true |  |  | -92578 | {} | [[STRING "%s", LOCAL_DATE 6044-09-10, {}, LONG 6258916782265418379], [OFFSET_TIME 00:00:00-00:30, SHORT null], OFFSET_DATE_TIME 1969-12-31T02:15:15.1-00:30, LOCAL_DATE_TIME 1970-01-01T00:00:00] | 32767 | [] | 12:00:00Z | 9223372036854775807 | 1         |
    Given the entity "a\\b" with the key "a"
    When the source sends
      | op | "*": OTHER | 10: ARRAY | "two\nlines": MAP | a: INT     |
      | before | "0" | [LOCAL_DATE 2024-12-30, LOCAL_DATE_TIME 2252-08-20T00:00:00, BYTE_ARRAY null] | {null: [BIG_DECIMAL -162932496678.1699500332007457044000E-35, STRING "Z", DOUBLE 1e21]} | -891542412 |
      | update | "123e4567-e89b-12d3-a456-426614174000" | [SHORT -7857, FLOAT -0.0, {}, {a: FLOAT -262021.42, "say \"hi\"": {}}] | {"a:b": LOCAL_DATE 2024-02-29, "a.b": [STRING "", FLOAT 16777216, [INT 7, FLOAT 2.0804822e-35]], MAXLEN: MAP null} | -891542412 |
    Then the streams match the reference encoder

  Scenario: Case 10
    Given the settings
      | jsonFieldName      | "the \"body\"" |
      | binaryEncoding     | BASE64         |
      | includeBeforeImage | true           |
      | trimStrategy       | MaxLen         |
      | trimMaxLen         | 2              |
    And the server requires the password "s3cret"
    And the connection setting username is ""
    And the connection setting password is "s3cret"
    And the entity "orders" with the key "say \"hi\""
    And the entity's schema is "Ünï.code"
    And the key mapping
      | prefix    | "$1" |
      | suffix    | END  |
      | separator | "\|" |
    When the source sends
      | op     | snapshot | transaction | amount: BIG_DECIMAL        | "say \"hi\"": BIG_INTEGER               |
      | insert | true     |             | 7E+3                       | 0                                       |
      | before |          |             | -7903929900209963379.3     | -1                                      |
      | update | true     |             | 0.561473961477939090000E-3 | -1                                      |
      | delete | true     | "tx-41"     | 0.4285324900               | 25508008592860780594720016098390036     |
      | before |          |             | -0.00                      | -46494269302843705016130060494559820481 |
      | update |          | "0/16B3748" | -50080.5012675041571201    | -46494269302843705016130060494559820481 |
    And the source sends
      | op     | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | amount: BIG_DECIMAL                | "say \"hi\"": BIG_INTEGER |
      | before |                    |               |                      |                | 526529810690003000094067.396709025 | 18446744073709551616      |
      | update |                    |               | "a \"b\" \\ü"        | 1030694460005  | (absent)                           | 18446744073709551616      |
      | insert |                    |               |                      |                | -40530033356577015                 | null                      |
      | before |                    |               |                      |                | 7000.00                            | -1                        |
      | update | "9007199254740993" | 1226515653215 |                      |                | null                               | -1                        |
      | insert | "9007199254740993" | 1442073217943 |                      |                | 23.50                              | 438995509                 |
    And the source sends
      | op     | snapshot | snapshot transaction | snapshot ts_ms | amount: BIG_DECIMAL | "say \"hi\"": BIG_INTEGER |
      | before |          |                      |                | null                | -993400575115000406       |
      | update | true     | "007"                | -1             | null                | -993400575115000406       |
    And the source sends
      | op       | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | amount: BIG_DECIMAL                | "say \"hi\"": BIG_INTEGER                       |
      | insert   | true     | "tx-41"            | 1272432106867 | "tx-41"              | 1939381482286  | -387006807700040.250547090200000   | 54260507000650191175760078060                   |
      | before   |          |                    |               |                      |                | 34622088002800967256022.0018190109 | 1000000000000000000000000                       |
      | update   |          |                    |               |                      |                | 34622088002800967256022.0018190109 | 1000000000000000000000000                       |
      | before   |          |                    |               |                      |                | -0.0                               | 90930174510180130833464785035001096010004322071 |
      | update   |          | "9007199254740993" |               |                      |                | -0.0                               | 90930174510180130833464785035001096010004322071 |
      | truncate |          |                    |               |                      |                | (absent)                           | (absent)                                        |
    Then the streams match the reference encoder

  Scenario: Case 11
    Given the settings
      | streamKeyPrefix     | cdc    |
      | payloadLayout       | JSON   |
      | metadataFieldPrefix | _      |
      | binaryEncoding      | base64 |
      | includeBeforeImage  | false  |
      | emitMarkerEvents    | false  |
      | trimStrategy        | MaxLen |
      | trimMaxLen          | 3      |
    And the entity "naïve" with the key "_op"
    And the key mapping
      | suffix | ".v1"   |
      | keys   | ["_id"] |
    When the source sends
      | op | snapshot | snapshot transaction | _Op: LOCAL_TIME | _op: OTHER | ID: BIG_INTEGER | z: MAP | naïve: OTHER | _nulls: ARRAY | _id: BOOLEAN |
      | before |  |  | 10:15:00 | "123e4567-e89b-12d3-a456-426614174000" | 18446744073709551616 | {key: [LOCAL_DATE_TIME 1824-01-01T10:15:00]} | " " | [BIG_DECIMAL 1024070662536080801883.183817412094, [BYTE -1, BOOLEAN null, OFFSET_DATE_TIME 2024-12-30T00:00:00-12:00, {"a\|b": DOUBLE 3.514110597455346e174, "": [LOCAL_DATE 9999-12-31]}], [BYTE_ARRAY null]] | false        |
      | update | true |  | (absent) | "123e4567-e89b-12d3-a456-426614174000" | (absent) | (absent) | (absent) | (absent) | false        |
      | insert |  |  | 12:00:00 | "*</b>&amp;\|橎" | -700829414508003964 | {_id: STRING "", before: {"*": {}, MAXLEN: FLOAT -0.0}, z: BIG_INTEGER 16668056711023840108415008072710030844068249031145842} | "42" | [[{tenant: LOCAL_TIME 07:08:14.606040, __proto__: BYTE_ARRAY null}, {名前: LOCAL_DATE 0099-12-31}, LOCAL_DATE 1969-12-31], BOOLEAN false, OFFSET_TIME 23:59:59.999999999+01:00, LOCAL_DATE_TIME 7176-02-18T13:19:13.639] | true         |
      | delete |  | "0/16B3748" | 03:49:49 | "{entity}𑼡ښ𞵃ؕ" | -32 | {"": DOUBLE -1.513623063074079e218, z: LOCAL_DATE 4431-03-18} | "," | [STRING ""] | true         |
      | before |  |  | 06:09:47.923 | "123e4567-e89b-12d3-a456-426614174000" | -1 | {_Op: LOCAL_TIME 00:00:00} | "''" | [DOUBLE 1e21, OTHER "POINT (1 2)", [SHORT 0, [SHORT -20473], INT -1, {z: {"Full Name": LOCAL_TIME 16:17:12.5, ID: LOCAL_DATE 9999-12-31}, _ops: BYTE -1, op: OFFSET_TIME 10:15:00-00:30}]] | true         |
      | insert | true |  | null | "123e4567-e89b-12d3-a456-426614174000" | -7679066328156020 | {} | "a\u{feff}b" | [[]] | true         |
    Then the streams match the reference encoder

  Scenario: Case 12
    Given the settings
      | jsonFieldName      | _op    |
      | binaryEncoding     | BASE64 |
      | includeBeforeImage | true   |
      | emitMarkerEvents   | false  |
      | trimMaxLen         | -1     |
    And the entity "customers" with the key "_op_"
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op     | snapshot | transaction | ts_ms         | "a:b": BIG_DECIMAL               | __proto__: OFFSET_DATE_TIME         | _ops: BIG_DECIMAL    | _op_: BIG_INTEGER         | _nulls_: LONG        |
      | insert |          | "007"       | 1765197785574 | null                             | 9916-09-12T10:15:00+00:00           | null                 | 18446744073709551616      | -8871010119772638218 |
      | insert |          | "1e3"       | 1961489745978 | -53936000497187855.3739830001940 | 9999-12-31T10:15:00+14:00           | 0.0000001            | null                      | null                 |
      | before |          |             |               | null                             | 1969-12-31T23:30:20.0415+05:30      | 7000.00              | 7                         | null                 |
      | insert |          | "0/16B3748" | -1            | -0.639                           | 6559-08-15T05:09:09-08:00           | 7E+3                 | 7                         | 0                    |
      | insert |          |             |               | 2.504570362302                   | 0099-12-31T00:00:00-03:30           | 7000                 | 0                         | 9223372036854775807  |
      | insert |          | "tx-41"     | 1810233362467 | 0E+3                             | 4987-12-28T23:59:59.999999999+14:00 | 23.50                | 7                         | 2412900894707545873  |
      | before |          |             |               | -0.975                           | 6122-03-23T09:34:11.509055020+00:00 | 23208100090.109260   | -279517700003002126095248 | 9007199254740993     |
      | update | true     |             |               | 7800849.81840847340723543033206  | 5369-11-08T10:15:00+01:00           | 6.114033124863300097 | -279517700003002126095248 | 112873965647891107   |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | "a:b": BIG_DECIMAL | __proto__: OFFSET_DATE_TIME | _ops: BIG_DECIMAL | _op_: BIG_INTEGER | _nulls_: LONG        |
      | before |  |  |  | null | 4000-05-03T17:18:56.000Z | 0 | 343527991481 | null                 |
      | truncate |  |  |  | null | 9709-06-12T12:00:00-00:30 | -844004700240650747.3E-3 | 343527991481 | 0                    |
      | insert |  |  |  | null | 9999-12-31T05:29:54.35-03:30 | 0 | 804304684047679090408000 | -7882478045501919305 |
      | before |  |  |  | -1051574900.4 | 0099-12-31T02:15:15.1+00:00 | -0.00 | 7 | 10000000             |
      | insert |  |  | "0/16B3748" | 103652060040030951.0000497000E+34 | 0384-11-24T16:01:13.1+01:00 | null | 7 | -1                   |
      | delete | "1e3" | 1 |  | null | 2520-10-08T06:58:54.2Z | null | 1000000000000000000000000 | 8779517536741560388  |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a:b": BIG_DECIMAL | __proto__: OFFSET_DATE_TIME | _ops: BIG_DECIMAL | _op_: BIG_INTEGER | _nulls_: LONG        |
      | before |  |  |  |  |  | -0.00 | 0099-12-31T09:42:25.2019220+05:45 | 890360072397040990048.50610509055020 | 9778002589380810646970 | -1                   |
      | update |  |  |  | "a \"b\" \\ü" | 1439332452530 | -0.00 | 0099-12-31T09:42:25.2019220+05:45 | 890360072397040990048.50610509055020 | 9778002589380810646970 | -1                   |
      | insert | true | "a \"b\" \\ü" | 9007199254740991 | "9007199254740993" | 1441918460201 | null | 0099-12-31T03:10:45.950900001-00:30 | 7E+3 | null | -9223372036854775808 |
      | before |  |  |  |  |  | 0.0000001 | 6033-09-11T10:15:00.000000001-08:00 | null | 7 | 6783348564153467486  |
      | update |  |  |  | "null" | 1288272562721 | 23.50 | 2024-12-30T17:32:03.28409+01:00 | -0.00 | 7 | -6738921762049585375 |
      | before |  |  |  |  |  | -21003012130160850.752201400194 | 0001-01-01T03:33:10.00-12:00 | -700.34498E-7 | 900746541 | 4294967296           |
      | update |  | "0/16B3748" | 1387468058639 |  |  | null | 9999-12-31T10:15:00.000000001+05:30 | 0E+3 | 900746541 | -2253659284975254187 |
    And the source inserts
      | snapshot | transaction | snapshot transaction | "a:b": BIG_DECIMAL     | __proto__: OFFSET_DATE_TIME | _ops: BIG_DECIMAL | _op_: BIG_INTEGER                     | _nulls_: LONG        |
      |          |             | "tx-41"              | -3090240099095.593E+35 | null                        | null              | -737692169225904388840600000253186029 | -4227361545130500502 |
      | true     | "0/16B3748" | "1e3"                | (absent)               | (absent)                    | (absent)          | 26016996733221010052180               | (absent)             |
    Then the streams match the reference encoder

  Scenario: Case 13
    Given the settings
      | payloadLayout      | JSON    |
      | jsonFieldName      | données |
      | nullSentinel       | " "     |
      | binaryEncoding     | BASE64  |
      | includeBeforeImage | true    |
    And the entity "a::b" with the keys "_Op", "name"
    When the source sends
      | op     | snapshot | _Op: STRING | id: MAP | name: LONG           |
      | before |          | " "         | {}      | -7739714711300553189 |
      | update | true     | " "         | null    | -7739714711300553189 |
    Given the entity "a\\b" with the keys "payload", "before"
    And the entity's schema is shop
    When the source sends
      | op | snapshot | transaction | ts_ms | payload: LONG | " padded ": MAP | "Full Name": MAP | amount: DOUBLE | naïve: LONG | before: STRING |
      | delete | true |  |  | -2499554382495523981 | null | {MAXLEN: LOCAL_DATE_TIME 1970-01-01T12:00:00} | 1e21 | null | ""             |
      | delete | true | "tx-41" |  | -8048692074630767357 | {} | {} | 4.9E-324 | null | ""             |
      | before |  |  |  | 4294967296 | {"": LOCAL_DATE_TIME 9641-05-17T10:15:00} | {"a,b": BIG_DECIMAL 0E+3, "": {}} | 0 | 1547656295953634968 | "a\u{c}b"      |
      | insert |  |  |  | 4294967296 | {tenant: INT 0, _Op: OTHER "-0a\u{85}b名前a\u{a0}b+OK\r\n"} | {} | -2.134894140769107e213 | 9061551128262034099 | "a\u{c}b"      |
      | insert |  | "0/16B3748" | 0 | 0 | (absent) | (absent) | (absent) | (absent) | null           |
      | before |  |  |  | 1751912068985836681 | {} | null | null | -1684712802386437766 | ""             |
      | update |  | "1e3" | 1011452340946 | 1751912068985836681 | {a: FLOAT null, "😀": SHORT -32768, amount: {}} | {"": {a: BYTE_ARRAY "6A=="}, data: DOUBLE -1.0749651778189698e-84} | 1e+23 | 7700340706311332345 | ""             |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | payload: LONG | " padded ": MAP | "Full Name": MAP | amount: DOUBLE | naïve: LONG | before: STRING              |
      | insert |  |  |  |  | -1907237077018822207 | {after: ARRAY null, "say \"hi\"": LOCAL_TIME 00:56:40.051544728, "two\nlines": {name: [{"a:b": OFFSET_TIME 19:00:19.45704709+01:00, "a,b": SHORT -1280}, OFFSET_DATE_TIME 1970-01-01T12:00:00-12:00], a: {naïve: DOUBLE -Infinity}}} | {"": [BYTE_ARRAY "+/+/", SHORT -1, BIG_INTEGER 609040601533005605210120890070040830094445], key: [[LOCAL_TIME 02:09:42.0001070, BYTE -1]]} | Infinity | -750527119149859744 | "a\u{feff}b-0"              |
      | insert |  |  |  |  | 4294967296 | {} | {"": {}} | -1.604853703727145e-119 | -4613464721366660547 | "10:15:00a\u{85}b{}\u{1}\t" |
      | before |  |  |  |  | -4263720515337120285 | {" ": [{}]} | {} | 1.4613630108048821e41 | -1503452440220156221 | "::託"                       |
      | update | "0/16B3748" | 1571503692757 | "tx-41" | 1430288198799 | -4263720515337120285 | {" ": [{}]} | {} | 1.4613630108048821e41 | -1503452440220156221 | "::託"                       |
    And the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | payload: LONG | " padded ": MAP | "Full Name": MAP | amount: DOUBLE | naïve: LONG | before: STRING                |
      | insert |  | "0/16B3748" | "1e3" |  | -7332502175055361369 | (absent) | (absent) | (absent) | (absent) | "𛠵"                           |
      | insert |  |  | "tx-41" | 1 | 4294967296 | {"say \"hi\"": LOCAL_DATE 9999-12-31} | null | null | 5833161824282734697 | "\u{7f}Ґ\u{10ffff}\u{10ffff}" |
      | before |  |  |  |  | 9223372036854775807 | null | {} | 1.7976931348623157E308 | 4294967296 | "\u{10ffff}"                  |
      | update | true | "9007199254740993" |  |  | 9223372036854775807 | {} | {before: {"a\|b": INT 1933246111, a: BYTE_ARRAY ""}, ID: {before: STRING "10:15:00"}} | -1.7732957326990886e-224 | -6259041177312636729 | "\u{10ffff}"                  |
      | delete |  |  |  |  | 9223372036854775807 | {} | {_ops: {_id: BOOLEAN true, "": OFFSET_DATE_TIME 5907-03-01T20:49:52.3830050-03:30, after: [BYTE -1]}, after: BIG_DECIMAL 7E+3} | -1.140271283717451e82 | 9007199254740993 | null                          |
    Then the streams match the reference encoder

  Scenario: Case 14
    Given the settings
      | streamKeyTemplate   | "{prefix}:{scope}:{collection}" |
      | payloadLayout       | flat                            |
      | jsonFieldName       | payload                         |
      | metadataFieldPrefix | _                               |
      | nullSentinel        | "\\N"                           |
      | binaryEncoding      | BASE64                          |
      | includeBeforeImage  | true                            |
      | emitMarkerEvents    | true                            |
    And the entity "naïve" with the key "op"
    And the key mapping
      | prefix | ADR |
      | suffix | END |
    When the source sends
      | op | transaction | amount: STRING | "a.b": ARRAY | a: OFFSET_TIME | op: BIG_INTEGER | "a:b": STRING | payload: FLOAT |
      | insert |  | (absent) | (absent) | (absent) | 7 | (absent) | (absent)       |
      | before |  | null | [BYTE_ARRAY "AAA=", BOOLEAN false] | null | -4020146060020552194069270114887226070580 | "\n" | 1.0E7          |
      | update | "1e3" | null | [BYTE_ARRAY "AAA=", BOOLEAN false] | null | -4020146060020552194069270114887226070580 | "\n" | 1.0E7          |
      | before |  | "é'\r\n" | null | 02:15:15.1+14:00 | null | "NaN" | 16777216       |
      | update |  | " " | [{" ": BOOLEAN false}, {name: [LOCAL_DATE_TIME 1969-12-31T18:17:37.25214608, STRING "\u{1}", FLOAT Infinity], "a\|b": {"say \"hi\"": LOCAL_TIME 02:15:15.1, 名前: [STRING "pa\u{feff}b😀", LOCAL_TIME 10:15:00.000000001]}, ID: LOCAL_DATE 1969-12-31}, LOCAL_TIME 23:59:59.999999999, LOCAL_DATE_TIME 1582-10-10T12:40:44.622780303] | 12:00:00-08:00 | null | "/(absent)%s0" | 16777216       |
    Then the streams match the reference encoder

  Scenario: Case 15
    Given the settings
      | payloadLayout      | json  |
      | includeBeforeImage | false |
      | pipelineBatchSize  | 5     |
    And the entity "表" with the key "_op"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | name: LOCAL_DATE_TIME | data: DOUBLE | key: LOCAL_DATE_TIME | _id: STRING | _op: INT | op: OTHER                              |
      | insert |  | "0/16B3748" | 1292745246055 |  | 0001-01-01T12:00:00 | 1.0E7 | 0344-10-06T02:18:25.178907788 | "%s" | 7 | "POINT (1 2)"                          |
      | before |  |  |  |  | 2024-02-29T23:59:59.999999999 | -7.856841715625704e-21 | null | "+OK\r\n" | 1000 | null                                   |
      | update |  |  |  | "1e3" | 0001-01-01T15:43:08.413094 | 5.822644307687553e-300 | 0001-01-01T00:00:00 | "a\u{2028}b" | 1000 | "123e4567-e89b-12d3-a456-426614174000" |
      | before |  |  |  |  | null | -0.0 | 1448-02-14T09:06:35.01 | "a\u{a0}b" | 872375147 | "POINT (1 2)"                          |
      | update | true |  |  |  | (absent) | (absent) | (absent) | (absent) | 872375147 | (absent)                               |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | name: LOCAL_DATE_TIME | data: DOUBLE | key: LOCAL_DATE_TIME | _id: STRING | _op: INT | op: OTHER                              |
      | delete | true |  |  | "null" | 1846996604750 | 7160-03-06T22:01:34.100560 | null | 1582-10-10T02:15:15.1 | "\\n" | 1000 | "POINT (1 2)"                          |
      | before |  |  |  |  |  | 5084-12-14T12:00:00 | null | 1970-01-01T01:34:29.064 | "" | 243833234 | "POINT (1 2)"                          |
      | truncate |  | "007" | 1876764994766 |  |  | 2024-02-29T15:38:22.0 | null | 1969-12-31T01:35:18.070306798 | "" | 243833234 | "123e4567-e89b-12d3-a456-426614174000" |
      | insert |  | "1e3" | 1286481435652 |  |  | 2024-12-30T02:15:15.1 | 0.1 | 5578-01-15T16:48:05.8100049 | null | 1264112852 | "{\"a\":1}طఔ"                          |
      | before |  |  |  |  |  | 3802-09-04T23:59:59.999999999 | 1.1517402616097379e-217 | 8179-05-10T10:15:00.000000001 | "" | 0 | "a\u{c}b"                              |
      | update |  | "tx-41" | 9007199254740991 | "null" | -1 | 8413-03-22T22:01:56.425215 | 0.30000000000000004 | null | "a" | 0 | "POINT (1 2)"                          |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | name: LOCAL_DATE_TIME | data: DOUBLE | key: LOCAL_DATE_TIME | _id: STRING | _op: INT | op: OTHER                              |
      | insert | "a \"b\" \\ü" | 1748284236979 |  |  | 9999-12-31T17:37:33.08208803 | 1.0E7 | 0001-01-01T10:15:00.000000001 | "23.50a\u{c}b\"" | 7 | "123e4567-e89b-12d3-a456-426614174000" |
      | before |  |  |  |  | 1590-11-24T12:00:00 | 0.30000000000000004 | 8767-07-21T20:05:47.706148 | null | 1 | "POINT (1 2)"                          |
      | update |  |  |  |  | 1969-12-31T07:00:22.00 | 0.30000000000000004 | 0300-04-08T15:49:55 | " " | 1 | "123e4567-e89b-12d3-a456-426614174000" |
      | delete |  |  | "9007199254740993" |  | 9999-12-31T23:25:03.033 | -Infinity | 6865-08-12T12:00:00 | "" | -707205309 | null                                   |
      | delete | "0/16B3748" | 1866381673259 | "9007199254740993" | -1 | (absent) | (absent) | (absent) | (absent) | -1305698090 | (absent)                               |
      | before |  |  |  |  | 0422-05-04T10:58:05 | 1e-7 | 9428-03-16T00:00:00 | "\n" | -1352311599 | "42"                                   |
      | update |  |  |  |  | 9050-07-14T04:48:44 | 1e-7 | 1582-10-10T23:59:59.999999999 | "İ" | -1352311599 | "123e4567-e89b-12d3-a456-426614174000" |
    Given the reply to XADD 1 is held for 30 ms
    When the source sends
      | op       | name: LOCAL_DATE_TIME         | data: DOUBLE           | key: LOCAL_DATE_TIME          | _id: STRING | _op: INT    | op: OTHER     | _key: INT |
      | before   | 2024-12-30T23:59:59.999999999 | 0                      | 4161-03-18T12:00:00           | null        | -924579922  | "a\u{2028}bྨ" | (absent)  |
      | update   | 3114-03-12T17:18:47.56964     | -Infinity              | 3736-11-21T23:59:59.999999999 | "0"         | -924579922  | "镥-0"         | 1         |
      | truncate | (absent)                      | (absent)               | (absent)                      | (absent)    | (absent)    | (absent)      | (absent)  |
      | delete   | 3812-11-09T10:48:49.00968     | -4.4600409230426623e46 | 8253-02-03T02:15:15.1         | "Ada"       | -2147483648 | "\u{0}שלום"   | (absent)  |
    Then the streams match the reference encoder

  Scenario: Case 16
    Given the settings
      | payloadLayout    | JSON  |
      | nullSentinel     | "∅"   |
      | emitMarkerEvents | false |
      | trimMaxLen       | -1    |
    And the entity "{x}" with the keys "_ops", "naïve"
    When the source sends
      | op     | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | _ops: INT   | MAXLEN: STRING             | naïve: STRING |
      | delete |             |               | "tx-41"              | -1             | -1872423227 | (absent)                   | "{}"          |
      | before |             |               |                      |                | -79672984   | "\\é"                      | null          |
      | update |             |               |                      |                | -79672984   | (absent)                   | null          |
      | delete | "007"       | 1996443116979 |                      |                | -664991526  | "\u{10ffff},\u{10ffff}\"谌" | "{entity}"    |
      | insert |             |               |                      |                | 2147483647  | ""                         | "\u{1b}[31m"  |
      | delete | "tx-41"     | 1878377213942 |                      |                | 2147483647  | "1.0E7"                    | "\""          |
    Given the entity "a\\b" with the key "tenant"
    And the entity's streamKey is " own key "
    When the source sends
      | op     | id: BIG_INTEGER           | " padded ": LOCAL_DATE | payload: ARRAY   | tenant: BIG_INTEGER  |
      | before | 1090002073920984753260468 | null                   | [INT 2147483647] | 18446744073709551616 |
      | update | 7                         | 8747-04-11             | []               | 18446744073709551616 |
    Then the streams match the reference encoder

  Scenario: Case 17
    Given the settings
      | streamKeyPrefix     | cdc            |
      | payloadLayout       | JSON           |
      | jsonFieldName       | "the \"body\"" |
      | metadataFieldPrefix | _              |
      | nullSentinel        | NULL           |
      | binaryEncoding      | Base64         |
      | includeBeforeImage  | true           |
      | emitMarkerEvents    | false          |
    And the server requires the password "p@ss:/?# \"é"
    And the connection setting username is ""
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "a\\b" with the key "MAXLEN"
    And the entity's schema is dbo
    And the key mapping
      | prefix    | ADR |
      | separator | "." |
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | MAXLEN: LONG | "Full Name": FLOAT | after: MAP | 10: BYTE | null: LOCAL_TIME | payload: BIG_DECIMAL | "😀": FLOAT    |
      | insert |  |  | "1e3" |  | -9223372036854775808 | 1.0E7 | null | -94 | null | 4549004001514072860.030507377061508260 | 3.4028235e38  |
      | insert | "007" | 1563236122942 |  |  | 9007199254740993 | -2.8816746e-22 | {} | 127 | 09:27:36.31958300 | 0.0000001 | 1.6078712e-26 |
      | insert | "007" | 9007199254740991 |  |  | -5869370894090430021 | 7.1506097e27 | {"": FLOAT 0, "Full Name": OFFSET_DATE_TIME 3721-03-22T12:00:00+05:45} | -1 | 08:59:31 | -0.00 | 0.1           |
      | before |  |  |  |  | -4720247235929979402 | 176.49438 | {10: LOCAL_TIME 10:15:00.000000001, __op: {"back\\slash": SHORT null, _op: LOCAL_TIME 00:17:02, 10: SHORT -13926}} | -1 | 12:00:00 | 7000 | 1.0E7         |
      | update |  |  | "a \"b\" \\ü" | 0 | -4720247235929979402 | Infinity | {a: BIG_DECIMAL 0E+3, data: FLOAT 1.1732589e-9} | -128 | 10:15:00 | 49010030.05510782022009091206 | 91094.92      |
      | before |  |  |  |  | -1 | -100976350000000.0 | {} | -113 | 00:35:01.0 | 7000 | 16777216      |
      | update |  |  | "a \"b\" \\ü" | 0 | -1 | Infinity | {amount: OFFSET_DATE_TIME 1970-01-01T10:15:00+05:45} | -99 | 00:00:00 | -40186009361019400070112.404 | 1             |
      | before |  |  |  |  | -1 | -0.0 | {} | 0 | 12:00:00 | 86009109174383.308385992703E-37 | -3.1972423e28 |
      | insert |  |  |  |  | -1 | 1.4E-45 | null | null | 10:15:00 | 852326788428966.49630710103400068070130 | 1.4E-45       |
    Given the entity "%s" with the key "10"
    And the entity's schema is shop
    And XADD 4 is answered with the error "NOPERM this user has no permissions to run the 'xadd' command"
    When the source sends
      | op     | snapshot | transaction   | ts_ms         | snapshot transaction | 10: STRING   | data: OFFSET_TIME        | _op: INT |
      | insert |          | "a \"b\" \\ü" | 1943834953744 | "007"                | "\""         | 19:59:43.064Z            | 1        |
      | delete |          | "null"        |               |                      | "\u{10ffff}" | 23:59:59.999999999+05:45 | (absent) |
      | before |          |               |               |                      | ":true"      | 20:04:25.70+00:00        | (absent) |
      | update |          | "0/16B3748"   | 1924891376082 |                      | ":true"      | 10:15:00.000000001-12:00 | (absent) |
      | delete | true     |               |               |                      | "+OK\r\n"    | null                     | (absent) |
    Then the write fails
    Given the reply to XADD 1 is held for 30 ms
    When the source inserts
      | 10: STRING | data: OFFSET_TIME |
      | null       | 00:00:00-12:00    |
    Then the streams match the reference encoder

  Scenario: Case 18
    Given the settings
      | streamKeyPrefix           | "app:v1"                        |
      | streamKeyTemplate         | "{prefix}:{scope}:{collection}" |
      | nullValueMode             | OMIT_AND_LIST                   |
      | nullSentinel              | null                            |
      | binaryEncoding            | HEX                             |
      | includeBeforeImage        | false                           |
      | pipelineBatchSize         | 2                               |
      | trimStrategy              | MINID                           |
      | trimMinIdRetentionSeconds | 2147483647                      |
    And the entity "Order Items" with the key "z"
    And the entity's schema is "Ünï.code"
    And the connection is cut after XADD 1
    When the source sends
      | op | transaction | ts_ms | _op_: ARRAY | z: DOUBLE | " padded ": ARRAY                                            |
      | insert | "null" |  | [[BYTE_ARRAY "3LPV4Fs=", LOCAL_DATE_TIME 1659-08-11T00:00:00, LOCAL_DATE 4677-02-07]] | 2.285128210784206e-148 | [OTHER "a\u{feff}b", {id: INT 1000, ID: OTHER "<now>", " ": LOCAL_TIME 23:59:59.999999999}, FLOAT 1, OFFSET_DATE_TIME 7180-10-19T23:02:00.201330+05:45] |
      | delete | "0/16B3748" | 1 | [BYTE null, BYTE_ARRAY null, BYTE 127] | 1e+23 | []                                                           |
    And the source sends
      | op | snapshot | _op_: ARRAY | z: DOUBLE | " padded ": ARRAY                                            |
      | before |  | [LOCAL_DATE 1969-12-31, FLOAT -1.8947043e-7, BOOLEAN true, {"a:b": BYTE_ARRAY "IV1G+FU=", payload: LOCAL_TIME 21:21:21.0960025}] | 1.0E7 | [{naïve: BYTE_ARRAY "IJL6+Y659A==", " ": BYTE_ARRAY "wtiZUZoj/g==", "a,b": {}}] |
      | update |  | [{}, {_Op: {"say \"hi\"": STRING "\r\n23.50"}, "a.b": {2: DOUBLE 1e+23, name: BYTE_ARRAY "/w==", tenant: LOCAL_DATE_TIME 0515-12-27T03:15:46.309482}}] | 1.0E7 | []                                                           |
      | before |  | [LOCAL_TIME 12:00:00, BYTE 127, FLOAT -1577.3705] | null | [INT -1498427777, {data: [BIG_DECIMAL 49951044015407080E-1]}, OTHER "__NULL__"] |
      | update | true | [LONG 9007199254740993] | null | [BYTE_ARRAY "Xw==", FLOAT -5.795905e19, LOCAL_TIME 13:42:06.247767, OFFSET_TIME 13:17:59.3608+01:00] |
    Then the streams match the reference encoder

  Scenario: Case 19
    Given the settings
      | payloadLayout      | JSON    |
      | jsonFieldName      | payload |
      | includeBeforeImage | true    |
      | pipelineBatchSize  | 1       |
    And the entity "orders" with the key "2"
    And the entity's streamKey is " "
    And the connection is cut after XADD 6
    When the source sends
      | op | transaction | ts_ms | 2: MAP | op: MAP | "say \"hi\"": STRING |
      | delete |  |  | null | {" ": LOCAL_TIME 02:15:15.1} | null                 |
      | before |  |  | null | {"a.b": [BIG_INTEGER 27, [{}, BOOLEAN true], BYTE 127, {"a,b": [], a: [LONG 4294967296]}], "a,b": SHORT -1, 名前: [[], BYTE_ARRAY "Lx3YIyzMVsVmYop8stwpgH0H0peepiEwZLKqO/V0Bi2z10ojtcnqeHU4vAMRwkfgTlfm6zm1C4HaRyosLBYr7oA+dbQ3ncgY5SuwKj/JKZJNp3cA/GdGFxNGbVdLb2kYc21s8wcvgB3G1SQ5Nk+i1YOmb0cgJ2s3KlIXf3Ty", {}]} | null                 |
      | update | "a \"b\" \\ü" | 0 | null | {__op: INT 0} | "a\u{a0}b"           |
      | delete | "0/16B3748" |  | {"a,b": INT null, " ": LOCAL_DATE_TIME 0099-12-31T15:30:26.606893860, 10: LOCAL_DATE null} | {} | null                 |
      | before |  |  | {"a:b": BIG_INTEGER -939087054200622866880636842901420670553200307099832084005, "two\nlines": LOCAL_DATE_TIME 1970-01-01T23:04:00.51672} | {"two\nlines": BIG_INTEGER 18446744073709551616, _op: OFFSET_DATE_TIME 2000-09-22T01:25:20+05:45} | "`\u{10ffff}é"       |
      | update | "9007199254740993" | 1990233356542 | {"a:b": BIG_INTEGER -939087054200622866880636842901420670553200307099832084005, "two\nlines": LOCAL_DATE_TIME 1970-01-01T23:04:00.51672} | {id: []} | "null"               |
      | insert |  |  | {MAXLEN: {_Op: [BOOLEAN true, ARRAY null, BYTE_ARRAY "IKARLBU2R+aG5ewlATr5O64Qt6Ay8GoyQ/nkOVCbhalHvwDtmQ2/ejoLZUFNTdaF/BmwaIiqUHEhapI0WV/u0mYwzMzh9eLRDeCcblXiJ4lA0O/AoIcs6U0othXdJ07euGzx90GK6v5iVQ/bRQU+D32M5wZ1b0Tg0r06mPkOKsvD"], "a,b": BOOLEAN true, " ": OFFSET_DATE_TIME 5218-12-24T00:00:00-03:30}} | null | "a"                  |
      | before |  |  | {" ": [OTHER "", [STRING "{entity}", [FLOAT -4.1384984e37, STRING "\u{0}", STRING "'"], {_id: INT 1795826232}, BIG_INTEGER 7], BIG_DECIMAL 0E+3, BYTE_ARRAY ""]} | null | null                 |
      | update |  |  | {" ": [OTHER "", [STRING "{entity}", [FLOAT -4.1384984e37, STRING "\u{0}", STRING "'"], {_id: INT 1795826232}, BIG_INTEGER 7], BIG_DECIMAL 0E+3, BYTE_ARRAY ""]} | {"back\\slash": OFFSET_TIME 10:15:00.000000001+00:00, _op: DOUBLE 0, " ": OFFSET_DATE_TIME 1582-10-10T08:07:35.628Z} | "$1"                 |
    Given the entity "表" with the keys "naïve", "__op"
    And the entity's schema is shop
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | " padded ": FLOAT | naïve: INT | amount: MAP | __op: LONG | "a\|b": STRING      |
      | delete | true | "null" |  |  |  | 3.4028235e38 | 2018626932 | {} | 8157835621577885520 | "\""                |
      | insert |  |  |  |  |  | 1.4E-45 | -1264417540 | null | 6268890418974246448 | "&%snull\u{10ffff}" |
      | truncate |  | "007" | 9007199254740991 |  |  | (absent) | (absent) | (absent) | (absent) | (absent)            |
      | insert |  |  |  | "null" | 0 | 0 | 1552569028 | {tenant: {}, data: LOCAL_DATE_TIME 2024-02-29T23:10:57.8} | 0 | null                |
      | delete |  |  |  | "1e3" | 9007199254740991 | 1.5085105e-8 | 7 | {data: BIG_DECIMAL 13268397.81807500440101060590289, _ops: LONG 7639880592793544016} | 9007199254740993 | null                |
    Then the streams match the reference encoder

  Scenario: Case 20
    Given the settings
      | metadataFieldPrefix | _             |
      | nullValueMode       | OMIT_AND_LIST |
      | nullSentinel        | " "           |
      | binaryEncoding      | BASE64        |
      | trimApproximate     | false         |
      | pipelineBatchSize   | 1             |
    And the entity "" with the key "after"
    When the source sends
      | op | snapshot | snapshot transaction | "a,b": MAP | "back\\slash": STRING | id: BYTE_ARRAY | 2: SHORT | before: OTHER | after: LOCAL_TIME  |
      | delete |  |  | {10: {"": STRING "$1", "a.b": OFFSET_TIME null, "a\|b": {}}, 名前: [LOCAL_DATE_TIME null, [], LONG 10000000], " ": BIG_INTEGER 7} | "\u{1}" | "bnVsbA==" | -1 | null | 10:15:00.000000001 |
      | before |  |  | {} | "Z" | "q83v" | 17701 | "" | 00:00:00           |
      | truncate | true |  | (absent) | (absent) | (absent) | (absent) | (absent) | 00:00:00           |
      | truncate | true | "null" | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)           |
      | before |  |  | {before: INT 1515214960, "😀": BYTE -1} | "a\u{1f}b" | "yJXhnRu4" | 475 | "POINT (1 2)" | 05:42:44.833       |
      | update |  |  | {} | " 캊a\u{85}b,\n" | "+/+/" | 0 | "10:15:00a\u{a0}b::ß\u{8}" | 05:42:44.833       |
      | update | true |  | {key: BOOLEAN null, "a,b": BOOLEAN false} | ":" | "bnVsbA==" | 0 | "true" | 06:59:07.90        |
      | before |  |  | {_op: FLOAT -0.0, 2: {}, payload: DOUBLE -5.1669086526712165e-67} | "שלום" | null | 23783 | "42" | 23:59:59.999999999 |
      | update | true |  | (absent) | (absent) | (absent) | (absent) | (absent) | 23:59:59.999999999 |
    Then the write fails
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | "a,b": MAP | "back\\slash": STRING | id: BYTE_ARRAY | 2: SHORT | before: OTHER | after: LOCAL_TIME |
      | update | true | "null" | 0 | (absent) | (absent) | (absent) | (absent) | (absent) | 00:00:00          |
      | truncate |  | "a \"b\" \\ü" |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)          |
      | delete |  |  |  | {" padded ": [LOCAL_TIME 06:20:02.93910, STRING "\\u0041", INT -1112641175, SHORT 32767]} | "a\u{2028}b[1]Ada" | "q83v" | 32767 | "-0" | 08:22:33.2        |
    Then the write fails
    Given the entity "表" with the keys "_op_", "name"
    And the key mapping
      | prefix | ADR |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _op_: BIG_INTEGER | "a.b": DOUBLE | ID: ARRAY | after: BOOLEAN | null: FLOAT | name: INT | 2: MAP                                                       |
      | insert |  |  |  |  |  | null | 1e+23 | [LONG -4016791114337668079, BIG_DECIMAL 6929630070500.0007640, BOOLEAN true, INT null] | false | -2.3393538e27 | null | {}                                                           |
      | update | true |  |  |  |  | -7808974046413619527355140477019658160288 | -9.47555071332883e-302 | [BOOLEAN false] | false | 0.04665795 | 1583189067 | {__proto__: BIG_DECIMAL -2767922404, name: LONG -1}          |
      | before |  |  |  |  |  | null | -8.972894832635216e222 | [BIG_DECIMAL 23.50, {}, BYTE 0] | false | null | 1 | {a: INT 698830537, tenant: LOCAL_DATE 1969-12-31}            |
      | update | true | "007" | -1 |  |  | null | null | [{}, BIG_INTEGER -1, BIG_INTEGER -1, LOCAL_DATE_TIME 8303-12-05T17:06:48.639502671] | null | 16777216 | 1 | {"say \"hi\"": OFFSET_DATE_TIME 1970-01-01T02:15:15.1-12:00, 10: LOCAL_DATE_TIME 2024-12-30T02:15:15.1, op: OFFSET_TIME 23:59:59.999999999-03:30} |
      | insert | true |  |  | "0/16B3748" | 1576002596297 | 8046436056099760442904990550060 | 2.8132945491976796e-270 | [INT -1805500699, {"Full Name": {}, " ": {id: BIG_INTEGER -85308125931224080440, naïve: [BIG_DECIMAL 0.0000001], " padded ": {" padded ": OFFSET_DATE_TIME 1767-05-25T23:59:59.999999999-03:30}}, "a,b": SHORT -1}, FLOAT 0] | null | 5.439209e-24 | -1667739435 | {_op: {}, 10: LOCAL_TIME 10:15:00, null: LOCAL_DATE 2024-12-30} |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                                     |
    And the source sends
      | op | _op_: BIG_INTEGER | "a.b": DOUBLE | ID: ARRAY | after: BOOLEAN | null: FLOAT | name: INT | 2: MAP                 |
      | delete | 0 | -2.5354265628655327e205 | [[], {payload: BYTE_ARRAY "AAA=", "a:b": BIG_INTEGER -1, key: INT 1961403189}, BYTE_ARRAY "c7WRuQ==", {}] | true | 1.4E-45 | 1 | {" ": INT -1551795948} |
      | insert | -17716 | (absent) | (absent) | (absent) | (absent) | -1646378934 | (absent)               |
    Then the streams match the reference encoder

  Scenario: Case 22
    Given the settings
      | nullValueMode      | OMIT_AND_LIST |
      | binaryEncoding     | HEX           |
      | includeBeforeImage | true          |
    And the entity "say \"hi\"" with the key "😀"
    And the entity's schema is "Ünï.code"
    And the key mapping
      | keys | ["😀","_nulls_"] |
    When the source sends
      | op | transaction | "a:b": ARRAY | _nulls_: BYTE_ARRAY | naïve: FLOAT | z: OFFSET_TIME | a: STRING |
      | before |  | [{}, LOCAL_TIME 04:21:30.8202700] | "/w==" | -9.557207e23 | 20:21:46.74011+01:00 | "名前é\t"  |
      | update | "007" | [DOUBLE 1e-7, [SHORT -32768, OFFSET_TIME 10:15:00-12:00, BYTE_ARRAY "O1ZJVTbUreC3r+ZHSssQOBRzeVQf/zGS9NqvsguIJYpy5ctU6QyOkHCV+UdR6/dBN1k3JqKQB41aQ4070a7HvvFM2Axf2cwzeVhQzg2bfAvzZL5Ip0QVSSx8+qLUP4P2XGPq9fYlhwO87Jo="], LOCAL_TIME 15:02:48.00729, BOOLEAN true] | "/w==" | 3.4028235e38 | 02:15:15.1+01:00 | ""        |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 23
    Given the settings
      | nullValueMode      | sentinel |
      | includeBeforeImage | true     |
      | pipelineBatchSize  | 5        |
    And the server has only the user "svc@Corp%41" with the password "p@ss:/?# \"é"
    And the connection setting username is "svc@Corp%41"
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "a::b" with the key "key"
    And the entity's schema is ""
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | a: BIG_DECIMAL | amount: LOCAL_DATE_TIME | key: MAP | payload: DOUBLE | 名前: BIG_DECIMAL                  |
      | insert | true | "1e3" | 0 |  |  | 0.1110037132860603490E-18 | 2024-12-30T00:57:25.99337 | {"*": LOCAL_DATE_TIME 8179-05-19T23:59:59.999999999, payload: LONG -8676719724032588848} | NaN | -0.98424972346881                |
      | delete |  | "007" | 0 | "9007199254740993" |  | (absent) | (absent) | {z: INT 1, 2: BYTE 63} | (absent) | (absent)                         |
      | delete | true |  |  |  |  | 0 | 8190-12-24T10:15:00.000000001 | {} | -4.04662518484445e29 | null                             |
      | insert |  |  |  | "tx-41" | 0 | (absent) | (absent) | {10: FLOAT 1.5120352e38, data: STRING "NaN뿬\r\n"} | (absent) | (absent)                         |
      | before |  |  |  |  |  | 0 | 1970-01-01T05:59:13.0168 | {null: {}, key: [LOCAL_DATE_TIME null, {_op: [LONG -1, BIG_DECIMAL 23.50, LOCAL_DATE_TIME 5580-05-15T22:49:41.49050], 名前: [LOCAL_DATE 7633-08-07, BOOLEAN true]}, STRING "", {}]} | 1.7976931348623157E308 | 55376758093873837550.8E+35       |
      | update |  |  |  |  |  | 0E+3 | 4924-06-25T10:34:52.3049085 | {null: {}, key: [LOCAL_DATE_TIME null, {_op: [LONG -1, BIG_DECIMAL 23.50, LOCAL_DATE_TIME 5580-05-15T22:49:41.49050], 名前: [LOCAL_DATE 7633-08-07, BOOLEAN true]}, STRING "", {}]} | -0.0 | 196085008052.0540027078830907603 |
    Then the streams match the reference encoder

  Scenario: Case 24
    Given the settings
      | payloadLayout     | json   |
      | nullSentinel      | " "    |
      | binaryEncoding    | BASE64 |
      | emitMarkerEvents  | false  |
      | trimApproximate   | true   |
      | pipelineBatchSize | 1000   |
      | trimStrategy      | MAXLEN |
      | trimMaxLen        | 1000   |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "naïve" with the key "z"
    And the entity's schema is shop
    When the source sends
      | op     | snapshot | transaction        | ts_ms | 10: BYTE | z: INT      | id: BYTE_ARRAY | naïve: SHORT | "two\nlines": OFFSET_TIME |
      | insert | true     |                    |       | 1        | -1038175537 | "z5E="         | -1           | 11:53:47.0950+01:00       |
      | insert |          | "9007199254740993" | 0     | null     | -827005842  | "bnVsbA=="     | 32767        | 13:37:43.0910001-12:00    |
      | insert |          |                    |       | 36       | 0           | "bnVsbA=="     | -23923       | 12:00:00+05:45            |
      | before |          |                    |       | -54      | 1000        | null           | null         | 16:24:08.6-03:30          |
      | update |          |                    |       | (absent) | 1000        | (absent)       | (absent)     | (absent)                  |
    And the source sends
      | op       | transaction   | ts_ms         | snapshot transaction | snapshot ts_ms | 10: BYTE | z: INT      | id: BYTE_ARRAY | naïve: SHORT | "two\nlines": OFFSET_TIME |
      | insert   | "0/16B3748"   | 1041543830466 |                      |                | null     | 0           | "+/+/"         | 0            | 02:15:15.1+01:00          |
      | insert   |               |               | "null"               | 1609513081544  | (absent) | 7           | (absent)       | (absent)     | (absent)                  |
      | insert   | "null"        | 1103990365201 |                      |                | (absent) | -2147483648 | (absent)       | (absent)     | (absent)                  |
      | insert   | "a \"b\" \\ü" |               | "0/16B3748"          |                | 122      | 266674473   | "VGZ6gw=="     | 0            | 23:59:59.999999999+00:00  |
      | truncate | "a \"b\" \\ü" | -1            |                      |                | (absent) | (absent)    | (absent)       | (absent)     | (absent)                  |
      | before   |               |               |                      |                | 10       | 1000        | null           | 18581        | null                      |
      | update   |               |               |                      |                | -99      | 1000        | "+xzfJOR/"     | -28045       | 15:06:48.107+14:00        |
    Then the streams match the reference encoder

  Scenario: Case 26
    Given the settings
      | streamKeyTemplate  | "{{entity}}" |
      | payloadLayout      | JSON         |
      | jsonFieldName      | payload      |
      | nullSentinel       | "<nil>"      |
      | includeBeforeImage | false        |
      | emitMarkerEvents   | false        |
    And the entity "a\\b" with the keys "payload", "__proto__"
    When the source sends
      | op | snapshot | snapshot transaction | payload: STRING | "Full Name": ARRAY | "two\nlines": BOOLEAN | __proto__: STRING | __op: ARRAY | tenant: INT | amount: STRING                       |
      | before |  |  | "\n$1" | [] | null | "😀" | [BIG_DECIMAL 0.0000001, OTHER null, BIG_INTEGER 7, DOUBLE 3.9979277578972956e291] | 1 | "::滙"                                |
      | update | true | "9007199254740993" | "\n$1" | [OFFSET_TIME 00:50:44.4-12:00, OFFSET_DATE_TIME 0001-01-01T12:00:00+14:00] | false | "😀" | [{}, OFFSET_TIME 00:00:00+05:45, FLOAT 6.4798053e-28, DOUBLE -2.2692580713148514e-169] | 517723888 | "NULL"                               |
      | update |  |  | null | [OFFSET_DATE_TIME 8131-03-22T10:15:00.000000001Z] | null | "a\u{c}bವ\u{8}" | null | -1 | "\u{0}"                              |
      | insert |  |  | "NaN" | [OFFSET_DATE_TIME null, [LOCAL_DATE_TIME 1582-10-10T07:01:44.6863009, LOCAL_DATE 3238-01-17], LONG 10000000, [{key: LOCAL_TIME 00:00:00, __op: LOCAL_DATE 1970-01-01}, BYTE_ARRAY "YAadU1I=", FLOAT null, STRING "</b>&amp;"]] | true | "-Ada" | [INT null, [], FLOAT 16777216, SHORT 6278] | -1119536113 | "a\u{feff}b10:15:00<now>[1]__NULL__" |
    Given the entity "naïve" with the key "key"
    And the entity's schema is " "
    When the source sends
      | op     | snapshot | naïve: LONG          | key: LONG        | "two\nlines": BYTE_ARRAY | _Op: DOUBLE             |
      | before |          | -5269433438657946492 | 9007199254740993 | "H2L9pDo="               | 1e-7                    |
      | update | true     | null                 | 9007199254740993 | "+/+/"                   | 1e+23                   |
      | insert |          | 4764218201584497024  | null             | "/w=="                   | -0.0                    |
      | insert |          | 6661560485953067488  | -1               | "+/+/"                   | -2.746456027410254e-182 |
      | insert |          | (absent)             | 4294967296       | (absent)                 | (absent)                |
      | insert | true     | (absent)             | 10000000         | (absent)                 | (absent)                |
    Given the entity "a\\b" with the keys "payload", "__proto__"
    When the server closes the idle connections
    And the source sends
      | op | snapshot | transaction | snapshot transaction | payload: STRING | "Full Name": ARRAY | "two\nlines": BOOLEAN | __proto__: STRING | __op: ARRAY | tenant: INT | amount: STRING               |
      | insert |  | "null" |  | "\|\u{8}\|,NULL" | [BYTE 38, [], [BYTE_ARRAY "bnVsbA=="], BYTE null] | false | "໮𜎫a\u{1f}ba\u{2028}b" | [[]] | -1881166855 | "{entity}\\u0041*\u{1b}[31m" |
      | before |  |  |  | "<now>" | [LOCAL_TIME 02:15:15.1, {" ": OFFSET_TIME 10:15:00+05:45}, DOUBLE 8.525159138999028e-126] | true | "null1.0E7ß" | [BIG_DECIMAL 0.0454094053557010400, BIG_DECIMAL 0E+3] | 1000 | " "                          |
      | update |  | "1e3" | "null" | "<now>" | [BYTE_ARRAY "AA=="] | null | "null1.0E7ß" | [LOCAL_DATE_TIME 5894-01-24T15:05:40.337, OFFSET_TIME 00:00:00-00:30, FLOAT NaN, BYTE_ARRAY "bnVsbA=="] | 1781759217 | null                         |
      | insert | true |  | "tx-41" | "a\u{c}b/a\u{feff}b\u{10ffff}" | [BIG_INTEGER 67004510609030037215822577583240020135002721] | true | "10:15:00" | [[BIG_INTEGER 18446744073709551616]] | 55357929 | ""                           |
      | delete |  |  |  | "\u{0}" | [{_Op: FLOAT 0.1, _id: BIG_DECIMAL 0E+3}, INT 1567255153, OFFSET_DATE_TIME 4093-11-17T21:59:26.0+01:00] | true | "a\u{1f}bNaN+OK\r\n__NULL__ሗ" | [] | 493389557 | "{}"                         |
    Given the entity "naïve" with the key "key"
    And the entity's schema is " "
    When the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | naïve: LONG          | key: LONG            | "two\nlines": BYTE_ARRAY | _Op: DOUBLE | _nulls: INT |
      | before   |          |             |               |                      |                | 9223372036854775807  | -9223372036854775808 | "sQ=="                   | null        | (absent)    |
      | update   |          | "null"      | 1546816981381 |                      |                | 10000000             | -9223372036854775808 | null                     | null        | 1           |
      | before   |          |             |               |                      |                | 0                    | 8875660010574406760  | "q83v"                   | 100         | (absent)    |
      | update   | true     | "1e3"       | -1            |                      |                | 9223372036854775807  | 8875660010574406760  | "bnVsbA=="               | 1e21        | (absent)    |
      | before   |          |             |               |                      |                | -8287335858827280581 | -6757163239336344097 | "AA=="                   | 1e21        | (absent)    |
      | truncate |          |             |               | "9007199254740993"   | 0              | 5304766559940574876  | -6757163239336344097 | "nJKN"                   | null        | (absent)    |
    Then the streams match the reference encoder

  Scenario: Case 27
    Given the settings
      | streamKeyTemplate  | "{collection}-{collection}" |
      | binaryEncoding     | hex                         |
      | includeBeforeImage | true                        |
      | emitMarkerEvents   | false                       |
      | trimApproximate    | false                       |
    And the entity "a.b" with the key "a.b"
    When the source sends
      | op       | snapshot transaction | snapshot ts_ms |
      | truncate | "null"               | 1              |
    Given the entity "$1" with the keys "_nulls_", "data"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | _nulls_: STRING | naïve: STRING | _op_: ARRAY | data: INT | ID: BIG_DECIMAL | "a:b": LOCAL_TIME | null: BIG_DECIMAL | "a.b": MAP                                                   |
      | insert |  |  | "007" | "/" | "[1]" | [DOUBLE 8.448393132290498e204, OFFSET_TIME 00:00:00Z] | 1 | 9408931878.065010020043480970E-23 | 00:00:00 | 0.0000001 | {"Full Name": DOUBLE null, _ops: LOCAL_DATE 1582-10-10, null: DOUBLE 2.225666884751002e-70} |
      | delete | "null" | -1 |  | "-0" | null | [[BOOLEAN false, OTHER "a\u{1f}b", LONG 8401427770898543386]] | 2034538053 | 760690.3300003068082845620 | null | 7E+3 | null                                                         |
    Then the streams match the reference encoder

  Scenario: Case 28
    Given the settings
      | payloadLayout       | JSON |
      | metadataFieldPrefix | _    |
      | nullSentinel        | NULL |
      | includeBeforeImage  | true |
    And the entity "say \"hi\"" with the key "_op"
    And the key mapping
      | prefix    | "$1" |
      | separator | "\\" |
    When the source sends
      | op | snapshot | transaction | null: SHORT | 2: ARRAY | payload: BYTE_ARRAY | _op: INT | _ops: MAP                                                    |
      | delete | true |  | -7791 | [[BYTE_ARRAY "pq7dyT796w==", BIG_DECIMAL 7793.500060592800462, OFFSET_DATE_TIME 9746-11-16T02:15:15.1-12:00, [LONG -693600694582418101, [OTHER "42", LOCAL_TIME 00:57:56.33601952, OFFSET_DATE_TIME 0069-01-22T10:15:00-08:00], INT 0]], LOCAL_TIME 10:15:00, DOUBLE 2.8414588472693204e233, SHORT 6655] | "" | -779206562 | {}                                                           |
      | before |  |  | null | [] | null | 1444135947 | {}                                                           |
      | update |  | "1e3" | -32768 | [] | "Jec=" | 1444135947 | {amount: OTHER "", MAXLEN: BIG_DECIMAL 23.50, " ": INT 769871140} |
      | insert |  |  | -9552 | [SHORT -16742, SHORT 13732] | "4A==" | -1024413557 | null                                                         |
    And the source inserts
      | null: SHORT | 2: ARRAY         | payload: BYTE_ARRAY | _op: INT | _ops: MAP                                                    |
      | 32767       | [STRING "\u{1}"] | "+/+/"              | 7        | {"a.b": SHORT 19916, op: INT -561732037, " padded ": [INT -1240571021, SHORT 0, LONG 0]} |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | null: SHORT | 2: ARRAY | payload: BYTE_ARRAY | _op: INT | _ops: MAP                                                    |
      | before |  |  |  |  | 8894 | [LOCAL_DATE_TIME 2024-12-30T12:00:00, BIG_INTEGER -53298894192784003502000020605851705306620340530910302, OFFSET_DATE_TIME 1970-01-01T04:03:56.06860870+05:30, SHORT -1] | "frk=" | -1375363828 | {a: [BOOLEAN true, [{"a:b": BYTE 40, "a,b": SHORT -32768, a: SHORT -1}]], null: {" ": OFFSET_DATE_TIME 2024-02-29T02:15:15.1-00:30}, 2: BIG_DECIMAL 7.0770005164670000274} |
      | update | true | "a \"b\" \\ü" | 1376327156046 | "tx-41" | 8894 | [LOCAL_DATE_TIME 2024-12-30T12:00:00, BIG_INTEGER -53298894192784003502000020605851705306620340530910302, OFFSET_DATE_TIME 1970-01-01T04:03:56.06860870+05:30, SHORT -1] | "frk=" | -1375363828 | {a: [BOOLEAN true, [{"a:b": BYTE 40, "a,b": SHORT -32768, a: SHORT -1}]], null: {" ": OFFSET_DATE_TIME 2024-02-29T02:15:15.1-00:30}, 2: BIG_DECIMAL 7.0770005164670000274} |
    Then the streams match the reference encoder

  Scenario: Case 29
    Given the settings
      | streamKeyPrefix    | ""       |
      | payloadLayout      | FLAT     |
      | nullValueMode      | sentinel |
      | binaryEncoding     | BASE64   |
      | includeBeforeImage | true     |
      | emitMarkerEvents   | false    |
      | trimApproximate    | false    |
      | pipelineBatchSize  | 1        |
    And the connection setting databaseName is "10"
    And the entity "naïve" with the key "null"
    When the source sends
      | op     | transaction   | ts_ms         | snapshot transaction | snapshot ts_ms | null: STRING |
      | delete | "a \"b\" \\ü" | 1612220806355 | "9007199254740993"   | 1485330143722  | "*\\u0041\n" |
      | before |               |               |                      |                | null         |
      | update |               |               |                      |                | null         |
      | delete | "007"         |               |                      |                | "\u{8}1名前"   |
      | delete | "1e3"         | 1             | "0/16B3748"          | 0              | null         |
      | delete |               |               |                      |                | null         |
      | insert | "a \"b\" \\ü" | 1085278286937 |                      |                | "\u{1}"      |
    Then the streams match the reference encoder

  Scenario: Case 30
    Given the settings
      | streamKeyPrefix    | "app:v1" |
      | nullValueMode      | SENTINEL |
      | nullSentinel       | "∅"      |
      | includeBeforeImage | true     |
    And the server requires the password "p@ss:/?# \"é"
    And the connection setting username is ""
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "表" with the key "key"
    And the entity's schema is dbo
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a:b": OTHER | key: INT | name: MAP | _nulls_: BIG_INTEGER                                   |
      | before |  |  |  |  |  | "42" | -2147483648 | {payload: BIG_DECIMAL -0.900126958009495E-28} | 7906710010906296176                                    |
      | insert |  | "1e3" | 1 |  |  | "a\u{a0}b\u{1b}[31mnull*" | -2147483648 | {"back\\slash": {"": LOCAL_TIME 00:00:00}, "say \"hi\"": BIG_DECIMAL -0.012608E-5} | 18446744073709551616                                   |
      | insert |  |  |  |  |  | (absent) | -1587007029 | (absent) | (absent)                                               |
      | insert | true |  |  | "007" | 1384416854589 | "42" | -1617532200 | {before: INT -1254134006} | -1                                                     |
      | before |  |  |  |  |  | "POINT (1 2)" | 2147483647 | {"a\|b": {}} | 46006046090575010935227029507824883                    |
      | update |  | "null" |  | "007" |  | (absent) | 2147483647 | (absent) | (absent)                                               |
      | before |  |  |  |  |  | "42" | 1417101278 | {"😀": [LONG -9223372036854775808, [{tenant: FLOAT -2.4694832e-27}, {__proto__: DOUBLE -3.5455360891006995e-142, _id: LOCAL_DATE_TIME 7259-01-25T00:46:00.09, "say \"hi\"": OTHER "123e4567-e89b-12d3-a456-426614174000"}]], MAXLEN: []} | -1                                                     |
      | update |  | "9007199254740993" | 1067787691739 |  |  | "POINT (1 2)" | 1417101278 | {id: BOOLEAN false, 10: {"a,b": {"a:b": {a: FLOAT 3.4028235e38}, ID: [FLOAT -8.415397e-28, BIG_DECIMAL 7000.00, LOCAL_DATE_TIME null]}, ID: DOUBLE 1.7976931348623157E308, "a\|b": OTHER null}, "say \"hi\"": {_id: BIG_DECIMAL 23.50, amount: [OFFSET_TIME 16:06:54.008104-08:00, {"a:b": SHORT 16281, "a.b": LONG 6869994139453461545, " ": OFFSET_TIME 10:15:00+05:45}, STRING "a\u{a0}b𖹚"]}} | 1000000000000000000000000                              |
      | insert |  |  |  | "1e3" | 0 | "123e4567-e89b-12d3-a456-426614174000" | null | null | 844010542000950809991290258406148390920017700060412057 |
    Given the entity "Order Items" with the keys "null", "2"
    And the entity's schema is "Ünï.code"
    And the entity's streamKey is ""
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | 名前: OFFSET_TIME | "a.b": OFFSET_DATE_TIME | null: STRING | 2: STRING | "say \"hi\"": ARRAY | __op: LOCAL_TIME | "two\nlines": STRING | key: OFFSET_TIME         |
      | truncate | true |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                 |
      | before |  |  |  |  | (absent) | (absent) | "Z" | "</b>&amp;,\\u0041" | (absent) | (absent) | (absent) | (absent)                 |
      | update |  | "null" |  |  | (absent) | (absent) | "Z" | "</b>&amp;,\\u0041" | (absent) | (absent) | (absent) | (absent)                 |
      | insert |  |  | "0/16B3748" | 1463861010140 | 02:15:15.1+14:00 | 5718-04-12T01:54:06.13-12:00 | null | "+OK\r\n" | [{}, OFFSET_TIME 02:15:15.1-03:30, []] | 07:31:40.8730 | "" | null                     |
      | before |  |  |  |  | 10:15:00-03:30 | 5909-05-15T15:42:17.4001810Z | null | "ßa\tAda" | [] | 16:54:24.88 | "뜞NULL" | 19:51:03.295001674-00:30 |
      | update |  |  |  |  | 10:15:00-03:30 | 5909-05-15T15:42:17.4001810Z | null | "ßa\tAda" | [] | 16:54:24.88 | "뜞NULL" | 19:51:03.295001674-00:30 |
      | insert |  |  |  |  | 08:22:06.07+14:00 | 9999-12-31T21:42:03.40690+14:00 | "%s-0<now>__NULL__" | null | [[], BYTE_ARRAY "bnVsbA==", OTHER null] | 17:40:11.0295315 | "\u{10ffff}ß\t'" | 03:20:59-00:30           |
    And the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | 名前: OFFSET_TIME | "a.b": OFFSET_DATE_TIME | null: STRING | 2: STRING | "say \"hi\"": ARRAY | __op: LOCAL_TIME | "two\nlines": STRING | key: OFFSET_TIME         |
      | before |  |  |  |  | 12:00:00+00:00 | 2024-12-30T21:59:50.7900-03:30 | "\r\n\\007" | "a\u{feff}b\t5" | null | 12:00:00 | "名前" | 19:12:31.9510-12:00      |
      | update |  |  | "9007199254740993" | 0 | 06:14:54.98603094Z | 8582-03-26T13:36:07.03970045-03:30 | "\r\n\\007" | "a\u{feff}b\t5" | [LOCAL_DATE 1582-10-10, [[], OFFSET_DATE_TIME 2024-12-30T00:00:00+01:00, LOCAL_DATE 9381-06-12]] | 12:00:00 | "\"" | 02:58:55.74070-03:30     |
      | truncate |  |  | "null" | 1079062194570 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                 |
      | insert |  |  |  |  | null | 1970-01-01T23:59:59.999999999-08:00 | "23.50é[1]é%s" | "" | [[[[[[[[[[[[[[[[OFFSET_TIME 19:17:58+01:00]]]]]]]]]]]]]]]] | 12:00:00 | "a" | 10:15:00.000000001+05:30 |
      | before |  |  |  |  | 11:42:05.036339-00:30 | 0001-01-01T10:15:00+05:30 | "a\u{c}b -0%s\u{8}" | "\r\n__NULL__" | [SHORT 0, BIG_DECIMAL 7E+3, OFFSET_DATE_TIME 1969-12-31T14:25:56.4+14:00, [LOCAL_TIME 02:36:24.04, [SHORT 2288, [], [OFFSET_TIME 21:12:05.663-00:30, BOOLEAN false], [BOOLEAN true, OTHER null, BOOLEAN true]], [BIG_INTEGER 18446744073709551616, [FLOAT 2.3940732e35], DOUBLE 940930210.3186293]]] | 09:50:46.3 | "" | 12:00:00-08:00           |
      | update | true | "tx-41" | "9007199254740993" |  | null | null | "a\u{c}b -0%s\u{8}" | "\r\n__NULL__" | null | 10:15:00 | "\\n" | 11:12:13.4+00:00         |
      | insert |  |  | "tx-41" | 9007199254740991 | (absent) | (absent) | "Ada" | "" | (absent) | (absent) | (absent) | (absent)                 |
      | insert | true |  | "tx-41" | 9007199254740991 | (absent) | (absent) | "Z a\u{1f}b\\n" | "ß,\u{7f}\t" | (absent) | (absent) | (absent) | (absent)                 |
    Given the entity "表" with the key "key"
    And the entity's schema is dbo
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a:b": OTHER | key: INT | name: MAP | _nulls_: BIG_INTEGER                         |
      | truncate |  |  |  |  | (absent) | (absent) | (absent) | (absent)                                     |
      | delete | "9007199254740993" | 1 |  |  | "42" | null | {"two\nlines": OTHER "\u{10ffff}*İ𒃚", MAXLEN: LOCAL_DATE_TIME 1969-12-31T00:00:00, " ": BIG_DECIMAL 50091.300195} | 7                                            |
      | delete | "1e3" | 1483757285392 | "007" | 1800864612095 | "007" | null | {"a,b": [], 2: LOCAL_DATE 3011-02-27} | -4010904001453136024004664403874500328000008 |
    Then the streams match the reference encoder

  Scenario: Case 31
    Given the settings
      | nullValueMode             | SENTINEL |
      | nullSentinel              | null     |
      | binaryEncoding            | BASE64   |
      | includeBeforeImage        | true     |
      | pipelineBatchSize         | 5        |
      | trimMaxLen                | -1       |
      | trimStrategy              | MINID    |
      | trimMinIdRetentionSeconds | 2592000  |
    And the entity "say \"hi\"" with the key "_nulls_"
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op     | _nulls_: BIG_INTEGER |
      | delete | -1                   |
    Then the streams match the reference encoder

  Scenario: Case 32
    Given the settings
      | nullValueMode     | SENTINEL   |
      | nullSentinel      | "<nil>"    |
      | binaryEncoding    | BASE64     |
      | trimApproximate   | false      |
      | pipelineBatchSize | 2147483647 |
      | trimStrategy      | MAXLEN     |
      | trimMaxLen        | 2147483647 |
    And the connection setting databaseName is "10"
    And the entity "orders" with the key "_Op"
    When the source sends
      | op     | transaction | ts_ms         | "two\nlines": INT | _Op: STRING |
      | update |             |               | -2110852614       | "\u{7f}"    |
      | insert | "0/16B3748" | 1982603909984 | -957424531        | "NaN "      |
      | delete | "0/16B3748" |               | 1000              | "NaN"       |
    And the source sends
      | op     | transaction        | "two\nlines": INT | _Op: STRING       |
      | delete |                    | -976599032        | null              |
      | delete | "9007199254740993" | -1380643927       | "é軎{entity}😀NULL" |
    Then the streams match the reference encoder

  Scenario: Case 33
    Given the settings
      | streamKeyTemplate | "{entity}" |
      | jsonFieldName     | data       |
      | nullSentinel      | null       |
      | binaryEncoding    | hex        |
      | emitMarkerEvents  | false      |
      | pipelineBatchSize | 1          |
      | trimMaxLen        | 1          |
      | trimStrategy      | MAXLEN     |
    And the entity "a::b" with the key " padded "
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | z: DOUBLE | "two\nlines": ARRAY | "*": OFFSET_TIME | id: BOOLEAN | " padded ": BIG_INTEGER | tenant: BYTE | 名前: MAP                                                      |
      | insert |  |  |  | 9.939272940878846e99 | [FLOAT -3.0792746e34, STRING "::\\n10:15:00D", FLOAT NaN] | null | true | 527700612076043290201006 | -101 | {"say \"hi\"": INT 1216330858}                               |
      | delete | true | "9007199254740993" | 1526696189647 | 100 | [[SHORT 3081, LOCAL_TIME 00:00:00, BIG_INTEGER -4060470000028010538607074], [], [{}, BYTE -1, {__proto__: OFFSET_TIME null}]] | 23:59:59.999999999Z | false | 7 | 119 | {}                                                           |
      | insert |  |  |  | -Infinity | null | 17:47:14.93-08:00 | null | 18446744073709551616 | -23 | {name: INT -1124831167, " padded ": OTHER "123e4567-e89b-12d3-a456-426614174000", "a,b": BOOLEAN false} |
      | delete |  |  |  | (absent) | (absent) | (absent) | (absent) | -3850007600187708903676961000957 | (absent) | (absent)                                                     |
      | delete |  |  |  | 4.9E-324 | [{"😀": SHORT -29087}] | 00:00:00+14:00 | true | 0 | 0 | {name: LOCAL_TIME 10:53:12, "Full Name": LONG 2118810228129998994, " padded ": LOCAL_DATE 9776-01-18} |
    And the source sends
      | op | transaction | ts_ms | z: DOUBLE | "two\nlines": ARRAY | "*": OFFSET_TIME | id: BOOLEAN | " padded ": BIG_INTEGER | tenant: BYTE | 名前: MAP                                                      |
      | update |  |  | 1e+23 | [FLOAT 0.1, LOCAL_DATE 0099-12-31, LOCAL_DATE 0099-12-31, LOCAL_DATE 2024-12-30] | 10:15:00.000000001+00:00 | true | -139403090633000 | -15 | {" ": FLOAT -7.2357016e-6, before: {名前: OFFSET_TIME 10:42:16.24-03:30, "": BYTE_ARRAY null, after: {}}, amount: {"a.b": {"a,b": {2: INT null, naïve: LOCAL_DATE 5340-07-04, " padded ": OFFSET_DATE_TIME 1969-12-31T00:41:59.997003038+00:00}, naïve: OFFSET_DATE_TIME 7442-02-07T06:37:06.6-08:00}}} |
      | insert | "null" | 1650348199781 | 5.238184908662615e-210 | [] | null | false | -1 | -48 | {_op: OFFSET_TIME 21:56:08.195208446+00:00, id: [OTHER "POINT (1 2)", [OTHER "123e4567-e89b-12d3-a456-426614174000", FLOAT 5.993021e21]], __op: INT 2034555632} |
    And the source sends
      | op | snapshot | transaction | z: DOUBLE | "two\nlines": ARRAY | "*": OFFSET_TIME | id: BOOLEAN | " padded ": BIG_INTEGER | tenant: BYTE | 名前: MAP                                                      |
      | delete | true | "9007199254740993" | 1e-7 | [LONG null, FLOAT null, [], {}] | 10:15:00+00:00 | true | 106045823075060106100 | -63 | {"two\nlines": [{_nulls: {" padded ": BYTE -23, MAXLEN: DOUBLE 0.1, _Op: BYTE_ARRAY "bnVsbA=="}, "": {}}, OFFSET_TIME 23:59:59.999999999-03:30], naïve: LOCAL_DATE_TIME 0001-01-01T03:40:10.0006080} |
    Then the streams match the reference encoder

  Scenario: Case 34
    Given the settings
      | nullValueMode    | SENTINEL |
      | emitMarkerEvents | false    |
      | trimApproximate  | false    |
    And the entity "%s" with the key "a"
    And the entity's streamKey is ""
    When the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | op: FLOAT      | a: STRING  | _id: MAP                                                     |
      | insert | true     |             |       |                      |                | -1.5006945e-30 | "a\u{1f}b" | {" ": [BYTE_ARRAY "w9w="]}                                   |
      | delete |          | "1e3"       | 1     |                      |                | -6.5853834e-18 | null       | {}                                                           |
      | insert |          |             |       | "1e3"                | -1             | 4.252977e-13   | "\n"       | {}                                                           |
      | before |          |             |       |                      |                | 71104676000.0  | "a\u{1f}b" | {MAXLEN: SHORT 8783, naïve: [], after: OTHER "é"}            |
      | update |          | "007"       | -1    |                      |                | 1.0E7          | "a\u{1f}b" | {_ops: BYTE 0, " padded ": [{name: {"a.b": DOUBLE 100}}], tenant: FLOAT -0.0} |
      | before |          |             |       |                      |                | 16777216       | "é"       | null                                                         |
      | insert |          |             |       |                      |                | -2.6703757e28  | "é"       | {2: OTHER "`$1𒯭", z: OFFSET_DATE_TIME 7952-09-27T05:46:23.607-00:30} |
      | insert | true     |             |       |                      |                | (absent)       | "a\u{85}b" | (absent)                                                     |
    Then the streams match the reference encoder

  Scenario: Case 35
    Given the settings
      | payloadLayout       | JSON           |
      | jsonFieldName       | "the \"body\"" |
      | metadataFieldPrefix | __             |
      | nullSentinel        | "<nil>"        |
      | binaryEncoding      | BASE64         |
      | includeBeforeImage  | true           |
      | trimStrategy        | none           |
    And the entity "say \"hi\"" with no key
    And the entity's schema is " "
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | "two\nlines": BIG_INTEGER | "a,b": ARRAY | key: ARRAY | payload: BYTE_ARRAY | "Full Name": MAP                                             |
      | delete |  |  | "a \"b\" \\ü" | 1996816068952 | 960281861336006708070064869456812 | [INT 536387738] | [{naïve: BIG_INTEGER 18446744073709551616}, INT -1981429220, [DOUBLE 1.1169983923990911e-69, STRING "{}", BYTE_ARRAY null, LOCAL_DATE_TIME 5308-02-03T12:00:00], LONG -4225897881038041808] | null | {}                                                           |
      | before |  |  |  |  | -1 | [LONG -7831683910829050231, LONG 9007199254740993, BYTE -128] | null | "bnVsbA==" | {"back\\slash": BYTE_ARRAY "JSJqpXXmvw=="}                   |
      | update |  |  |  |  | -50824800190002688306632006000414800984655828094709030008 | [OFFSET_DATE_TIME 0366-12-11T21:51:12.8950+01:00, {"two\nlines": DOUBLE 0.1, MAXLEN: SHORT -15758}] | [LOCAL_DATE_TIME 2024-12-30T00:00:00, LOCAL_DATE 3447-11-03] | "AAA=" | null                                                         |
      | insert | true | "tx-41" |  |  | 7 | [[OTHER ":", [OTHER "POINT (1 2)", [BYTE_ARRAY "Uahiwr+H+A=="], {"": LONG -9223372036854775808, "a:b": BYTE 0}], {after: [LONG 10000000]}], FLOAT NaN] | [[{}, [[BOOLEAN true, BYTE 23, BIG_INTEGER 1000000000000000000000000, BIG_DECIMAL 23.50], BIG_DECIMAL 0.0E-39], [LOCAL_DATE 1969-12-31, BIG_INTEGER 18446744073709551616]], STRING "ß"] | "/w==" | {ID: LOCAL_DATE 8242-10-18}                                  |
      | insert |  |  |  |  | -1 | [] | [BYTE_ARRAY "AA==", BYTE null, ARRAY null, [BIG_DECIMAL 0, BYTE_ARRAY "a/Hkfeao/HQ="]] | "rKzsB7VVXzE=" | {after: OFFSET_DATE_TIME 1970-01-01T16:04:30-08:00, _nulls: INT 1431449774, 2: INT 2147483647} |
    Then the streams match the reference encoder

  Scenario: Case 36
    Given the settings
      | streamKeyTemplate | "{tenant}/{collection}" |
      | payloadLayout     | Json                    |
      | jsonFieldName     | _op                     |
      | nullValueMode     | OMIT_AND_LIST           |
      | nullSentinel      | "\\N"                   |
      | binaryEncoding    | BASE64                  |
      | emitMarkerEvents  | false                   |
    And the connection setting databaseName is "5"
    And the entity "naïve" with the keys "null", "2"
    And the entity's schema is shop
    And the key mapping
      | prefix | "$1"            |
      | keys   | ["__op","null"] |
    When the source sends
      | op     | snapshot | transaction   | snapshot transaction | snapshot ts_ms | __op: BOOLEAN | null: BIG_INTEGER              | id: OFFSET_DATE_TIME               | 2: LONG             |
      | delete | true     | "a \"b\" \\ü" |                      |                | false         | null                           | 2024-12-30T10:15:00-03:30          | 4294967296          |
      | before |          |               |                      |                | true          | 300383000001546332800700104065 | 1582-10-10T01:27:32.0+05:30        | 2596028773666446020 |
      | update | true     |               | "9007199254740993"   | 1697058974671  | true          | 300383000001546332800700104065 | 0099-12-31T18:48:22.05989478+05:45 | 2596028773666446020 |
      | insert |          |               | "9007199254740993"   | -1             | false         | 500                            | 2279-09-01T15:09:48+00:00          | null                |
      | insert |          |               |                      |                | false         | 7                              | 3939-06-12T10:15:00-08:00          | 243014877711224418  |
      | delete | true     |               |                      |                | false         | null                           | 8688-05-13T04:33:26+00:00          | 9223372036854775807 |
    Then the streams match the reference encoder

  Scenario: Case 37
    Given the settings
      | streamKeyPrefix     | "app:v1" |
      | streamKeyTemplate   | ""       |
      | metadataFieldPrefix | "m "     |
      | nullValueMode       | sentinel |
      | nullSentinel        | "\\N"    |
      | binaryEncoding      | BASE64   |
      | includeBeforeImage  | false    |
      | trimStrategy        | MAXLEN   |
      | trimMaxLen          | 1000     |
    And the entity "%s" with the keys "__op", "Full Name"
    And the key mapping
      | prefix    | "ü:"                 |
      | separator | "."                  |
      | keys      | ["__op","Full Name"] |
    When the source sends
      | op     | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | __op: INT  | "Full Name": STRING          |
      | insert | "tx-41"     | 1357974408219 | "tx-41"              | 1481241620959  | 2147483647 | "𘦅"                          |
      | before |             |               |                      |                | 1124583691 | "\u{10ffff}\u{7f}𐻿+OK\r\n名前" |
      | update | "tx-41"     | -1            |                      |                | 1124583691 | "\u{10ffff}\u{7f}𐻿+OK\r\n名前" |
    Given the connection is cut after XADD 2
    When the source sends
      | op     | snapshot transaction | snapshot ts_ms | __op: INT  | "Full Name": STRING |
      | insert | "null"               | 1915441354899  | 1513775225 | "é"                 |
      | before |                      |                | 2147483647 | "Ada"               |
      | update |                      |                | 2147483647 | "Ada"               |
      | delete |                      |                | -749423946 | "/굱"                |
    And the source sends
      | op     | transaction | ts_ms         | snapshot transaction | __op: INT   | "Full Name": STRING |
      | before |             |               |                      | -1002566144 | "[1]"               |
      | update | "null"      | 1551567165173 | "a \"b\" \\ü"        | -1002566144 | "[1]"               |
    Then the streams match the reference encoder

  Scenario: Case 39
    Given the settings
      | streamKeyPrefix | cdc |
      | binaryEncoding  | HEX |
    And the server has only the user "naïve" with the password "s3cret"
    And the connection setting username is "naïve"
    And the connection setting password is "s3cret"
    And the entity "say \"hi\"" with the key "a"
    When the source sends
      | op | snapshot | transaction | snapshot transaction | data: STRING | key: ARRAY | "two\nlines": LONG | " padded ": LOCAL_TIME | 10: ARRAY | a: STRING  |
      | insert | true |  |  | "" | [] | 10000000 | 23:59:59.999999999 | [] | null       |
      | before |  |  |  | "" | [SHORT -32768, {payload: BYTE null, id: [STRING "F\|a\u{2028}b{\"a\":1}", [BYTE 127, LOCAL_TIME 10:15:00.000000001], BOOLEAN false, OTHER "42"], name: {"a:b": INT -1877891594, "say \"hi\"": BYTE 84}}, BOOLEAN null, LOCAL_DATE 1868-03-15] | 0 | 07:57:22.80150277 | [[SHORT -32768]] | "10:15:00" |
      | update |  | "null" | "a \"b\" \\ü" | ":" | [] | null | 10:15:00.000000001 | [[[[[[[[[[INT -729102585]]]]]]]]]] | "10:15:00" |
      | insert |  |  |  | "\r\n!{\"a\":1}" | [BYTE 127, {_nulls: LONG -9223372036854775808, op: {null: {"a\|b": OFFSET_TIME 19:31:01.44705+14:00, naïve: DOUBLE NaN}, _op: BIG_DECIMAL 23.50}}, LOCAL_DATE 2024-02-29, {}] | -2213881035347511360 | 09:10:26.086505 | [] | ":\u{8}"   |
      | before |  |  |  | "(absent)" | [{}, {_id: LOCAL_TIME null}] | -1 | 10:15:00.000000001 | [{" padded ": BYTE 127, tenant: INT 1928937978}, {_op: BIG_INTEGER -1, " ": DOUBLE 4.9147667300080314e148}, [{10: LOCAL_DATE_TIME 1459-02-28T00:28:09, null: FLOAT -32112840000000.0, "two\nlines": DOUBLE -8.613819512584899e-61}, [STRING "$1\u{7f}", INT 2132846529, OFFSET_DATE_TIME null], [BOOLEAN true, [OFFSET_TIME 23:59:59.999999999+01:00, BIG_DECIMAL 7E+3, BOOLEAN false]], [{"Full Name": BIG_INTEGER -87805002026}, LOCAL_DATE 1970-01-01, OFFSET_DATE_TIME 3600-02-18T02:15:15.1-12:00, OFFSET_TIME 10:15:00.000000001-03:30]]] | " "        |
      | update |  |  |  | "étrue\tZ" | [] | 7731352752175166080 | 10:15:00 | [] | " "        |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | data: STRING | key: ARRAY | "two\nlines": LONG | " padded ": LOCAL_TIME | 10: ARRAY | a: STRING                    |
      | before |  |  |  |  | "null" | [SHORT -18452, OFFSET_DATE_TIME 4039-10-19T10:15:00.000000001+01:00] | -5181738884294569301 | null | [OFFSET_DATE_TIME 6701-11-13T12:00:00-03:30, LOCAL_DATE 2024-02-29, OTHER "", BIG_INTEGER 69603208301603] | null                         |
      | insert |  |  |  |  | "NULL" | [BIG_INTEGER -1, [BIG_DECIMAL null, LOCAL_DATE_TIME 9999-12-31T10:15:00.000000001], SHORT -30767, LOCAL_DATE_TIME 9240-02-12T22:31:53.9412] | 5309970919740243908 | 02:15:15.1 | [] | null                         |
      | before |  |  |  |  | "[1]{entity}\"0Z" | [LOCAL_DATE_TIME 4197-06-11T02:15:15.1] | 9223372036854775807 | null | [{}, DOUBLE 4.0881264517499346e-150] | "\n"                         |
      | update |  |  |  |  | " " | [[[[[[[[[[[[[[[LOCAL_TIME 23:59:59.999999999]]]]]]]]]]]]]]] | -3604276414822446398 | 10:15:00 | [[], BOOLEAN true, [BIG_INTEGER -1], {_op: SHORT -10318, "": INT 1269792528}] | "\n"                         |
      | before |  |  |  |  | "\u{10ffff}" | [] | -681487863592655170 | 08:36:08.036 | [DOUBLE -1.011365641280768e-115] | "</b>&amp;שלום+\u{8}+OK\r\n" |
      | insert | true | "007" | 0 | "tx-41" | "+OK\r\nßİ" | [LOCAL_DATE_TIME 0099-12-31T02:34:53.846, BYTE_ARRAY "q83v"] | 9223372036854775807 | 18:39:01 | [] | "</b>&amp;שלום+\u{8}+OK\r\n" |
    And the source sends
      | op | snapshot | transaction | ts_ms | data: STRING | key: ARRAY | "two\nlines": LONG | " padded ": LOCAL_TIME | 10: ARRAY | a: STRING     |
      | truncate | true |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)      |
      | insert |  |  |  | "007" | [{"Full Name": DOUBLE 1.7976931348623157E308}, {}, DOUBLE 2.7016678507592607e-274, BIG_INTEGER 0] | 4294967296 | 18:45:58 | [BIG_DECIMAL 7000.00] | "</b>&amp;-0" |
      | truncate |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)      |
      | delete | true | "a \"b\" \\ü" | 0 | "שלום" | [] | 10000000 | 03:42:55.7 | [[OFFSET_DATE_TIME 2877-04-26T00:00:00-12:00, BYTE_ARRAY "pg==", BYTE_ARRAY null, STRING null], FLOAT -5.167371e-5, LOCAL_DATE 4616-01-25, [BIG_INTEGER -355049390051892617, INT 860921865, [BIG_DECIMAL 0.0000001, {}, {" ": INT -568803392}]]] | "\u{8}\n%s"   |
      | insert |  |  |  | "true+OK\r\n翿\\n10:15:00" | [[[[[[[[[[[[[[DOUBLE 100]]]]]]]]]]]]]] | -1 | 17:21:16.937800705 | [{z: BIG_DECIMAL 44002467600.4, __op: BYTE -1, MAXLEN: {}}, LOCAL_DATE 2024-12-30, BOOLEAN false] | "%s"          |
    And the source sends
      | op | snapshot | transaction | ts_ms | data: STRING | key: ARRAY | "two\nlines": LONG | " padded ": LOCAL_TIME | 10: ARRAY | a: STRING           |
      | insert |  | "007" | 1 | "ß(absent)" | [LOCAL_DATE 8279-06-12, DOUBLE 4.9E-324, LOCAL_TIME 23:59:59.999999999, [FLOAT -0.0, LOCAL_DATE_TIME 6098-09-28T02:15:15.1, INT -774388581]] | null | 02:15:15.1 | null | "İ"                 |
      | delete | true | "1e3" | 1 | "ßשלום" | [INT -41265706, BYTE 83] | -1002045674673127388 | 08:19:05.800 | [LOCAL_TIME 07:00:43.01105] | "a\u{2028}bꔷnull$1" |
      | insert |  |  |  | "\u{0}" | [INT -2147483648] | -9223372036854775808 | 10:16:06.0562 | [LOCAL_TIME 00:34:27.637109, OTHER "{}", LOCAL_TIME 10:15:00.000000001, BOOLEAN false] | "</b>&amp;"         |
      | insert |  |  |  | "İ୏" | [LOCAL_DATE 1721-03-28, LOCAL_DATE_TIME 1969-12-31T10:15:00.000000001] | 9007199254740993 | 11:58:11.0 | [SHORT -32616] | "\r\n"              |
    Then the streams match the reference encoder

  Scenario: Case 40
    Given the settings
      | streamKeyPrefix | cdc      |
      | payloadLayout   | JSON     |
      | nullValueMode   | SENTINEL |
      | binaryEncoding  | BASE64   |
      | trimStrategy    | MAXLEN   |
      | trimMaxLen      | 1000     |
    And the connection setting databaseName is "7"
    And the entity "t" with the key "__proto__"
    And the entity's schema is shop
    And the entity's streamKey is "{a}:ü\n"
    And the key mapping
      | prefix    | "$1"                 |
      | separator | "::"                 |
      | keys      | ["__proto__","data"] |
    And XADD 1 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source inserts
      | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __proto__: LONG | "a\|b": BYTE_ARRAY | "back\\slash": INT | data: STRING | "say \"hi\"": STRING         |
      | true |  |  |  |  | 3307988392820427340 | "MYpL8NjE" | -1607241437 | "" | "::NaN\"\u{1b}[31m{\"a\":1}" |
      | | "9007199254740993" | 1 | "a \"b\" \\ü" | 1 | -8958685729834323818 | "cg==" | -2147483648 | "😀" | "NaN名前И"                     |
      | |  |  |  |  | null | (absent) | (absent) | "10:15:00" | (absent)                     |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 41
    Given the settings
      | includeBeforeImage | false |
    And the server has only the user "app" with the password "p@ss:/?# \"é"
    And the connection setting username is "app"
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "orders" with the key "*"
    And the entity's schema is " "
    When the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | "*": BIG_INTEGER                            |
      | delete |          | "007"       | 0     |                      | 7650662520600584                            |
      | delete |          |             |       |                      | -89990069930309688130086034772              |
      | delete | true     |             |       |                      | -1                                          |
      | delete | true     |             |       |                      | -33809012943760380054070005002276700        |
      | delete | true     | "null"      |       | "tx-41"              | -409009004800343709050155542587732008504894 |
    Given the connection is cut after XADD 2
    When the source sends
      | op     | snapshot transaction | snapshot ts_ms | "*": BIG_INTEGER     |
      | insert | "0/16B3748"          | 1512298225933  | 7                    |
      | before |                      |                | 18446744073709551616 |
      | update | "0/16B3748"          | 1260144368469  | 18446744073709551616 |
    And the server closes the idle connections
    And the source sends
      | op     | snapshot | transaction        | ts_ms            | snapshot transaction | snapshot ts_ms | "*": BIG_INTEGER           |
      | insert |          |                    |                  |                      |                | null                       |
      | insert |          | "0/16B3748"        | 9007199254740991 |                      |                | -8014870621007035520930974 |
      | before |          |                    |                  |                      |                | 7536002                    |
      | update | true     | "9007199254740993" | 1932805148574    | "1e3"                | 1702752411062  | 7536002                    |
    And the source sends
      | op       | transaction   | ts_ms            | snapshot transaction | snapshot ts_ms | "*": BIG_INTEGER     |
      | insert   | "a \"b\" \\ü" | 9007199254740991 |                      |                | 0                    |
      | before   |               |                  |                      |                | 18446744073709551616 |
      | insert   | "tx-41"       | 1533381777868    |                      |                | 18446744073709551616 |
      | truncate |               |                  | "tx-41"              | 1090378285324  | (absent)             |
    Then the streams match the reference encoder

  Scenario: Case 42
    Given the settings
      | streamKeyPrefix    | cdc     |
      | payloadLayout      | FLAT    |
      | jsonFieldName      | payload |
      | nullSentinel       | " "     |
      | includeBeforeImage | false   |
      | emitMarkerEvents   | true    |
    And the entity "a.b" with the key "MAXLEN"
    And the entity's schema is dbo
    And the key mapping
      | prefix | ADR |
      | suffix | END |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | id: MAP | "*": LOCAL_DATE_TIME | MAXLEN: BIG_INTEGER | ID: SHORT | _ops: LOCAL_DATE_TIME         |
      | delete |  |  |  |  | (absent) | (absent) | 806020310026401134472270005887204647231094 | (absent) | (absent)                      |
      | before |  |  |  |  | {ID: OTHER "a\u{1f}b 濒,名前", "two\nlines": STRING "'"} | 2024-02-29T02:15:15.1 | -913140001210390900500068527034770003003985605904010927608421 | -5585 | 9689-07-26T02:37:18.00        |
      | update | true |  |  | "1e3" | {MAXLEN: FLOAT 6.0459797e29, before: DOUBLE 0.1} | 7663-12-07T00:00:00 | -913140001210390900500068527034770003003985605904010927608421 | -17142 | 1970-01-01T23:59:59.999999999 |
      | before |  |  |  |  | {"": [OFFSET_DATE_TIME 7620-09-06T12:00:00+14:00, [OFFSET_TIME 02:34:56.00000105Z, BIG_DECIMAL -0.14760205, LOCAL_DATE_TIME 1969-12-31T02:15:15.1, OTHER ",a\u{a0}b塦"]], before: BIG_DECIMAL -7394.0025696, "a.b": BIG_INTEGER null} | 1582-10-10T02:15:15.1 | -660661608400334005003020090401 | -22666 | 2024-12-30T04:03:39.64        |
      | update |  | "null" | 1412205198253 |  | {} | 1969-12-31T00:00:00 | -660661608400334005003020090401 | 32767 | 1582-10-10T12:00:00           |
      | delete |  |  |  |  | {} | 2024-02-29T08:24:27.08 | -1 | null | 1970-01-01T12:00:00           |
      | delete | true |  |  |  | {} | 8150-12-16T23:59:59.999999999 | 0 | -1 | 9999-12-31T03:14:14.60        |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | id: MAP | "*": LOCAL_DATE_TIME | MAXLEN: BIG_INTEGER | ID: SHORT | _ops: LOCAL_DATE_TIME     |
      | insert |  |  |  |  |  | {} | 1969-12-31T13:08:43.76000653 | 865 | 32767 | 3321-11-17T19:44:06.66050 |
      | insert |  |  |  |  |  | {"a,b": LOCAL_DATE 2024-02-29} | null | null | 32767 | 0099-12-31T22:56:19.9     |
      | insert |  |  |  |  |  | {"a,b": BYTE -32} | 2122-12-06T23:59:59.999999999 | 20047087063906000076093060180222663010072204 | -631 | null                      |
      | before |  |  |  |  |  | {} | 3447-08-01T02:15:15.1 | 1000000000000000000000000 | 9709 | null                      |
      | update | true | "0/16B3748" | -1 | "007" |  | (absent) | (absent) | 1000000000000000000000000 | (absent) | (absent)                  |
      | truncate |  | "null" |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent)                  |
      | before |  |  |  |  |  | {"a:b": OTHER "名前'ᒊ&(absent)"} | 2988-10-09T10:41:59.669054107 | 7 | -4645 | 3454-11-03T23:42:07       |
      | update |  |  |  | "1e3" | 9007199254740991 | null | 8681-09-21T02:15:15.1 | 7 | -21023 | 5825-05-11T02:15:15.1     |
    And the source sends
      | op | snapshot | transaction | ts_ms | id: MAP | "*": LOCAL_DATE_TIME | MAXLEN: BIG_INTEGER | ID: SHORT | _ops: LOCAL_DATE_TIME |
      | delete |  | "null" |  | {} | null | 49148547232040610020899059828030020819000 | -26714 | 6045-11-01T00:00:00   |
      | delete | true |  |  | {id: [], " padded ": OFFSET_DATE_TIME 1373-09-28T04:54:34.10002+05:45} | null | 18446744073709551616 | 32767 | null                  |
      | before |  |  |  | {} | 1095-11-14T00:04:43.1702727 | -6183540009599681779493932564884 | 4397 | 9999-12-31T00:00:00   |
      | insert | true | "null" | 1972099624099 | (absent) | (absent) | -6183540009599681779493932564884 | (absent) | (absent)              |
      | insert |  | "tx-41" |  | {} | null | 660400080062870999022794 | -1 | 2425-06-06T12:00:00   |
    Then the streams match the reference encoder

  Scenario: Case 43
    Given the settings
      | metadataFieldPrefix | "m " |
      | binaryEncoding      | hex  |
      | pipelineBatchSize   | 2    |
    And the entity "{x}" with the key "a:b"
    And the connection is cut after XADD 2
    When the source sends
      | op     | snapshot | transaction | snapshot transaction | snapshot ts_ms | "a:b": LONG         |
      | before |          |             |                      |                | 9007199254740993    |
      | update |          |             |                      |                | 9007199254740993    |
      | before |          |             |                      |                | 2801443152845262815 |
      | update | true     | "null"      | "1e3"                |                | 2801443152845262815 |
      | insert | true     |             | "9007199254740993"   | 1304312778952  | 9007199254740993    |
    Given the entity "a\\b" with the key "naïve"
    And the entity's schema is ""
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | naïve: BIG_INTEGER | payload: INT | a: OFFSET_DATE_TIME | "a\|b": STRING | __op: MAP | op: OTHER                              |
      | insert | "1e3" | 1110793221634 |  |  | -1 | null | 1582-10-10T22:33:31.79460040+01:00 | "" | {naïve: LOCAL_TIME 01:03:59.519560002, z: SHORT -32768, 名前: BYTE_ARRAY null} | "\u{7f}\r\nᗚß0"                        |
      | delete |  |  |  |  | -500800040991958 | 1 | 7925-07-09T19:55:30.9410+01:00 | "" | {amount: BIG_DECIMAL 2007500069225.7, " ": {}} | "123e4567-e89b-12d3-a456-426614174000" |
      | before |  |  |  |  | null | 2147483647 | 9999-12-31T23:59:59.999999999+05:45 | "\u{8}炌" | {} | "\|"                                   |
      | update | "9007199254740993" | 1717576598039 | "0/16B3748" | 1 | null | 0 | 2094-11-07T14:55:13.58003528-12:00 | "\u{1b}[31m෭\té" | {"😀": OTHER null, z: []} | "POINT (1 2)"                          |
      | before |  |  |  |  | 62080100208437582057206100582 | -1 | 1970-01-01T10:15:00+01:00 | "23.50" | {tenant: {}, _nulls: OFFSET_TIME 00:00:00-08:00, _id: LOCAL_DATE_TIME 1582-10-10T12:00:00} | " "                                    |
      | update | "007" | 1800143678429 |  |  | 62080100208437582057206100582 | 1445737361 | null | "\u{1}" | {key: SHORT 0, before: SHORT 14434, "Full Name": LOCAL_DATE 4272-10-10} | "123e4567-e89b-12d3-a456-426614174000" |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | naïve: BIG_INTEGER | payload: INT | a: OFFSET_DATE_TIME | "a\|b": STRING | __op: MAP | op: OTHER     |
      | insert | true | "9007199254740993" | 1180539692112 |  | 866009600180 | -1 | 1098-05-21T02:34:33.058800784+05:30 | null | null | "42"          |
      | delete | true | "9007199254740993" | 1 |  | 7 | (absent) | (absent) | (absent) | (absent) | (absent)      |
      | insert | true | "0/16B3748" | 0 | "9007199254740993" | 18446744073709551616 | 0 | 2024-12-30T10:15:00.000000001+00:00 | "" | null | "POINT (1 2)" |
      | update |  | "007" | 1031560418424 |  | -708180522989 | -1 | 1302-01-08T23:59:59.999999999Z | "a\u{feff}bNULL𘭢" | {"a,b": [OFFSET_DATE_TIME 0191-11-06T12:00:00+00:00, [[], LONG 4294967296, BOOLEAN true], {10: [], __proto__: OFFSET_TIME 12:00:00Z, __op: {}}, []]} | "42"          |
      | insert |  |  |  |  | 797720486080344904099106110307082000167030003574906508681705 | 1000 | 2024-12-30T15:42:15-00:30 | " {entity}é" | {_id: DOUBLE 1.6755808736583407e212, 2: LONG 9007199254740993} | null          |
    Given the entity "{x}" with the key "a:b"
    When the source sends
      | op       |
      | truncate |
    Then the streams match the reference encoder

  Scenario: Case 44
    Given the settings
      | streamKeyTemplate   | "{scope}" |
      | metadataFieldPrefix | "meta."   |
      | binaryEncoding      | BASE64    |
      | includeBeforeImage  | true      |
      | emitMarkerEvents    | false     |
      | pipelineBatchSize   | 3         |
    And the entity "a::b" with the key "名前"
    And the entity's schema is "Ünï.code"
    And the entity's streamKey is " own key "
    When the source sends
      | op     | snapshot | transaction | ts_ms         | "say \"hi\"": LONG  | data: BIG_DECIMAL                   | 名前: LONG             | null: SHORT | "😀": OFFSET_TIME        |
      | before |          |             |               | 0                   | -0.30710209056100306                | 9007199254740993     | 0           | 02:30:59.02030102-03:30 |
      | update | true     |             |               | 7667450088289015578 | 23.50                               | 9007199254740993     | -415        | 00:00:00+00:00          |
      | before |          |             |               | 10000000            | 92017801306503080.56030008000077000 | 10000000             | 12289       | 19:39:10.9788884Z       |
      | update | true     |             |               | (absent)            | (absent)                            | 10000000             | (absent)    | (absent)                |
      | insert |          | "1e3"       | 1006280051030 | 9007199254740993    | -0.5235864940050905040706           | -8617908613139658008 | 0           | 03:44:08.0008375Z       |
    Given the entity "$1" with the key "ID"
    And the entity's schema is shop
    And the entity's streamKey is own
    When the source sends
      | op       | transaction   | snapshot transaction | ID: BIG_INTEGER      | 2: BYTE  | 名前: OTHER      | "a\|b": STRING |
      | before   |               |                      | -7506805043672470604 | -128     | "😀$1\"\\u0041" | "%s"           |
      | update   | "a \"b\" \\ü" | "tx-41"              | -7506805043672470604 | (absent) | (absent)       | (absent)       |
      | truncate |               |                      | (absent)             | (absent) | (absent)       | (absent)       |
      | before   |               |                      | 7                    | -92      | "42"           | null           |
      | update   |               | "007"                | 7                    | 0        | "42"           | ""             |
    Given the entity "a\\b" with the keys " padded ", "amount"
    When the source sends
      | op     | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | " padded ": INT | amount: LONG         | key: BIG_INTEGER                             | "a\|b": BYTE |
      | insert |             |               | "0/16B3748"          | 1882290993075  | -233550797      | -3582133009867638592 | (absent)                                     | (absent)     |
      | insert | "0/16B3748" | 0             | "007"                |                | -1              | null                 | 7                                            | 0            |
      | delete | "0/16B3748" | 1913586703854 |                      |                | -1154112114     | 5476722252292130393  | 40381506338744586610177700800870840088752800 | 127          |
    Then the write fails
    When the source sends
      | op       | snapshot | transaction | ts_ms | snapshot transaction | " padded ": INT | amount: LONG         | key: BIG_INTEGER                                             | "a\|b": BYTE |
      | before   |          |             |       |                      | 2147483647      | -4505315920475902393 | 7                                                            | -51          |
      | update   | true     | "007"       | 0     |                      | 2147483647      | -4505315920475902393 | 20054500                                                     | -128         |
      | truncate |          |             |       |                      | (absent)        | (absent)             | (absent)                                                     | (absent)     |
      | insert   | true     |             |       | "a \"b\" \\ü"        | null            | 0                    | -96503170608092186000704775304590060306283205423086080100080 | 126          |
      | insert   |          |             |       |                      | -1              | 9223372036854775807  | 52304                                                        | null         |
      | insert   |          |             |       |                      | 2147483647      | 8229438302170157539  | 18446744073709551616                                         | -70          |
      | delete   |          |             |       |                      | null            | null                 | 7                                                            | null         |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 45
    Given the settings
      | metadataFieldPrefix       | "meta."       |
      | nullValueMode             | OMIT_AND_LIST |
      | binaryEncoding            | Base64        |
      | includeBeforeImage        | false         |
      | trimStrategy              | minid         |
      | trimMinIdRetentionSeconds | 2592000       |
    And the entity "a\\b" with the key "_op"
    When the source sends
      | op     | "a\|b": MAP                                         | _op: LONG            | "*": ARRAY                                                   | _id: OFFSET_TIME |
      | delete | {MAXLEN: OFFSET_TIME 12:00:00+05:45, __proto__: {}} | -7270233496831921641 | [OFFSET_TIME 16:28:44.00964+01:00, LONG -1129137707303514314, FLOAT -Infinity] | null             |
    Then the streams match the reference encoder

  Scenario: Case 46
    Given the settings
      | payloadLayout             | FLAT       |
      | binaryEncoding            | Base64     |
      | emitMarkerEvents          | false      |
      | pipelineBatchSize         | 2147483647 |
      | trimStrategy              | MINID      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the entity "say \"hi\"" with the key "*"
    And the entity's streamKey is "{entity}"
    And the key mapping
      | keys | ["*","😀"] |
    When the source sends
      | op     | snapshot transaction | "*": INT    | "😀": SHORT |
      | before |                      | -1853874080 | -1         |
      | update |                      | -1853874080 | -1         |
      | insert | "0/16B3748"          | 420228394   | -32768     |
      | before |                      | -2147483648 | 32767      |
      | update |                      | -2147483648 | 32767      |
      | delete |                      | -1          | 32767      |
      | update |                      | 1734613557  | -12972     |
    Then the streams match the reference encoder

  Scenario: Case 47
    Given the settings
      | streamKeyTemplate   | "{prefix}:{scope}:{collection}" |
      | metadataFieldPrefix | "meta."                         |
      | nullSentinel        | "∅"                             |
      | includeBeforeImage  | true                            |
      | emitMarkerEvents    | false                           |
      | trimStrategy        | MAXLEN                          |
      | trimMaxLen          | 1                               |
    And the entity "表" with the key "data"
    And the entity's schema is ""
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "Full Name": BIG_INTEGER | _nulls: BOOLEAN | data: STRING | 10: STRING | id: DOUBLE | after: ARRAY                                                 |
      | delete |  |  | "a \"b\" \\ü" | -1 | (absent) | (absent) | "$1" | (absent) | (absent) | (absent)                                                     |
      | insert | "9007199254740993" |  |  |  | 0 | true | "<now>" | "</b>&amp;éaa\u{c}b" | 2.980390804233317e-34 | [DOUBLE -Infinity, [FLOAT 1, LOCAL_DATE 5215-11-08]]         |
      | before |  |  |  |  | null | null | "ß" | "</b>&amp;ሳ$1娺</b>&amp;" | 0 | [[[STRING "-0", BIG_INTEGER -50208444412869530450160725, [], [LONG 0, FLOAT null, STRING null, ARRAY null]], BIG_INTEGER -1]] |
      | insert | "null" | 1 |  |  | null | true | "ß" | "a\u{c}ba\u{feff}ba\u{85}b" | 7.065579504054682e-233 | [BIG_DECIMAL 0.0000001]                                      |
    And the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | "Full Name": BIG_INTEGER | _nulls: BOOLEAN | data: STRING | 10: STRING | id: DOUBLE | after: ARRAY                                                 |
      | before |  |  |  | 43844 | false | "Ada" | "\\na\u{1f}b-0::" | 1.7976931348623157E308 | [INT 7, [STRING "ß", [OFFSET_DATE_TIME 2024-12-30T23:59:59.999999999+14:00, {" ": SHORT 11957, _op: OFFSET_DATE_TIME 7073-08-15T00:00:00-00:30}], FLOAT null, OFFSET_DATE_TIME 2420-12-16T23:59:59.999999999+14:00], INT 1139769759] |
      | update |  | "007" |  | -1 | false | "Ada" | "-0" | null | [LOCAL_DATE 0099-12-31, DOUBLE 1e-7]                         |
      | insert |  | "1e3" | 9007199254740991 | 7 | false | "é" | "*"*2523 | 1.8900964236427355e192 | [LOCAL_TIME 02:37:38.0, LOCAL_DATE_TIME 1970-01-01T12:00:00, BYTE_ARRAY "UIIVsLZZhQ=="] |
      | delete | true |  |  | -700024800765004 | true | null | "10:15:00\td*" | 8.540859446576105e-255 | null                                                         |
    And the source sends
      | op | snapshot | transaction | ts_ms | "Full Name": BIG_INTEGER | _nulls: BOOLEAN | data: STRING | 10: STRING | id: DOUBLE | after: ARRAY                                                 |
      | delete |  | "a \"b\" \\ü" |  | -3608250940995010030080464 | false | "🿾\u{1}\"" | "$1" | -0.0 | [LOCAL_DATE_TIME 1631-09-23T21:53:52.506045019, OFFSET_TIME null, [[DOUBLE 0.30000000000000004], BIG_DECIMAL -3079326000579894606033.037403250520202]] |
      | insert | true | "1e3" | 1316237538449 | -76560593059 | false | "{}" | "1.0E7" | -Infinity | [[OFFSET_DATE_TIME 8490-05-26T10:15:00+00:00, LOCAL_DATE 0797-01-16], OTHER "", LOCAL_DATE_TIME 1970-01-01T23:59:59.999999999, BIG_DECIMAL 0.00641990512011008805E-37] |
      | delete | true | "null" | 1936544925832 | (absent) | (absent) | "__NULL__"*675 | (absent) | (absent) | (absent)                                                     |
      | before |  |  |  | 1360912084374604403502600425910376855047759403910 | true | "" | "" | null | [LOCAL_DATE null, DOUBLE 1.0E7, {_ops: INT -2099515734}, FLOAT -0.0] |
      | update |  |  |  | 18446744073709551616 | false | "" | "\\u0041" | 2.6600121982706727e-127 | null                                                         |
      | before |  |  |  | 20168056950543666862033035 | false | null | null | -Infinity | [FLOAT 16777216, {"a.b": LOCAL_DATE_TIME 8571-08-06T12:00:00}, LONG 5057757543820918738, {naïve: {}}] |
      | update |  | "null" |  | 28609200070609009284230048060209302019 | true | null | "null" | 1e21 | [{after: STRING "", _id: [BIG_INTEGER null, BOOLEAN false, LOCAL_DATE 2024-02-29]}, BIG_DECIMAL 0, LONG 9223372036854775807] |
      | before |  |  |  | 1000000000000000000000000 | false | "0\r\nZ-0\"" | "/" | null | [LOCAL_DATE 1969-12-31]                                      |
      | update |  | "0/16B3748" |  | (absent) | (absent) | "0\r\nZ-0\"" | (absent) | (absent) | (absent)                                                     |
    And the source sends
      | op | snapshot transaction | snapshot ts_ms | "Full Name": BIG_INTEGER | _nulls: BOOLEAN | data: STRING | 10: STRING | id: DOUBLE | after: ARRAY                                                 |
      | before |  |  | 20900250550025927719575972300 | true | "ཕ\\n" | "null\\{entity}" | 2.110094334341388e252 | []                                                           |
      | update |  |  | 1000000000000000000000000 | false | "ཕ\\n" | "0\u{7f}$1" | 2.9514821876283433e-160 | [STRING "NaNy23.50z", LOCAL_DATE_TIME 1970-01-01T12:29:34.130247269] |
      | insert |  |  | 586165005259001081320009030376601112 | false | "a\u{a0}b*1.0E7\u{7f}\n" | "a\u{a0}b" | 1e-7 | null                                                         |
      | before |  |  | -66091336900510102825867142007708100092692 | false | "<now>" | "" | 2.1799299706707886e127 | [BYTE_ARRAY "/w==", STRING "귩"]                              |
      | insert | "9007199254740993" | 1 | -240350905509165495200303207485503348245016504600763187631706 | true | "<now>" | "名前" | 0 | null                                                         |
    Then the streams match the reference encoder

  Scenario: Case 48
    Given the settings
      | nullValueMode     | sentinel |
      | emitMarkerEvents  | true     |
      | pipelineBatchSize | 2        |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "$1" with the key "_Op"
    When the source sends
      | op     | snapshot | transaction | ts_ms         | naïve: LOCAL_DATE | _Op: BIG_INTEGER      |
      | delete |          | "007"       | -1            | 1970-01-01        | -97218552918965700096 |
      | delete | true     | "null"      |               | 1582-10-10        | null                  |
      | insert |          | "null"      | 0             | 2024-02-29        | -1                    |
      | before |          |             |               | 5408-03-18        | 18446744073709551616  |
      | update |          | "1e3"       | 1870720580355 | 1969-12-31        | 18446744073709551616  |
    Given the entity "a.b" with the key "*"
    When the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | data: BIG_INTEGER                              | "*": STRING | _nulls_: OFFSET_TIME     |
      | insert   | true     | "007"       |               |                      |                | -70335144600040337428001                       | "😀"         | 10:15:00.000000001-00:30 |
      | truncate | true     |             |               |                      |                | (absent)                                       | (absent)    | (absent)                 |
      | before   |          |             |               |                      |                | -116200094801189800002714552574580078402208000 | ""          | 21:15:22+00:00           |
      | update   | true     | "0/16B3748" | 0             |                      |                | 3814600865601861200514102326309200030          | ""          | null                     |
      | update   |          |             |               |                      |                | 1000000000000000000000000                      | "\u{0}"     | 03:10:58.752-03:30       |
      | insert   |          | "007"       | 1418565335445 | "007"                | 1411853481464  | 42469882950007371                              | "'"         | 16:31:43.5845Z           |
    And the source sends
      | op       | snapshot | transaction        | ts_ms         | data: BIG_INTEGER         | "*": STRING    | _nulls_: OFFSET_TIME    |
      | truncate |          |                    |               | (absent)                  | (absent)       | (absent)                |
      | before   |          |                    |               | 1000000000000000000000000 | "null%soꀐ\r\n" | 11:39:05.00+01:00       |
      | insert   |          | "tx-41"            | 1977784180016 | 7                         | "null%soꀐ\r\n" | 12:31:14.200821-12:00   |
      | before   |          |                    |               | 1000000000000000000000000 | "null"         | 17:15:53.50187661-00:30 |
      | insert   | true     | "9007199254740993" | 0             | 7                         | "null"         | 00:00:00+01:00          |
      | insert   | true     |                    |               | 7                         | ""             | null                    |
    Then the streams match the reference encoder

  Scenario: Case 49
    Given the settings
      | streamKeyTemplate   | "{Scope}.{collection}" |
      | metadataFieldPrefix | "m "                   |
      | trimStrategy        | MaxLen                 |
      | trimMaxLen          | 1000                   |
    And the key "{a}:ü\n" holds a string
    And the entity "say \"hi\"" with the key " padded "
    And the entity's streamKey is "{a}:ü\n"
    And the key mapping
      | prefix    | ADR  |
      | separator | "\\" |
    When the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | " padded ": STRING |
      | truncate |          |             |               |                      | (absent)           |
      | before   |          |             |               |                      | "\\n(absent)$1"    |
      | update   | true     | "null"      | 1107298923862 | "tx-41"              | "\\n(absent)$1"    |
    Then the write fails
    When the source inserts
      | snapshot | transaction | ts_ms            | " padded ": STRING |
      | true     | "tx-41"     | 9007199254740991 | ":"                |
    Then the write fails
    When the source sends
      | op     | transaction | " padded ": STRING |
      | before |             | "𒷽NULL+OK\r\n"     |
      | update |             | "𒷽NULL+OK\r\n"     |
      | delete | "1e3"       | "[1]"              |
    Then the write fails
    When the source sends
      | op       | snapshot |
      | truncate | true     |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 50
    Given the settings
      | payloadLayout      | Json     |
      | nullValueMode      | sentinel |
      | nullSentinel       | "<nil>"  |
      | includeBeforeImage | true     |
      | trimStrategy       | MaxLen   |
      | trimMaxLen         | 1000     |
    And the entity "naïve" with the key "tenant"
    And the entity's schema is " "
    When the sink connects
    And the server closes the idle connections
    And the source sends
      | op     | transaction | ts_ms         | name: LOCAL_DATE | tenant: BIG_INTEGER                        |
      | delete | "1e3"       | 1023466139522 | 9290-04-08       | 0                                          |
      | delete | "null"      | 1863700567016 | 7006-08-18       | -45061512089507212600322700002030000919808 |
      | delete | "007"       | 1827404514526 | 4614-04-10       | -95901                                     |
      | before |             |               | (absent)         | 18446744073709551616                       |
      | update |             |               | (absent)         | 18446744073709551616                       |
    And the source sends
      | op     | snapshot | transaction | ts_ms         | name: LOCAL_DATE | tenant: BIG_INTEGER                             | _ts_ms: INT |
      | before |          |             |               | 9999-12-31       | -6957474                                        | (absent)    |
      | update | true     | "0/16B3748" | 1189935548685 | 9999-12-31       | -6957474                                        | (absent)    |
      | insert |          |             |               | (absent)         | 0                                               | (absent)    |
      | insert |          |             |               | 9851-07-11       | -2720035418996018000422400820108409030008389709 | 1           |
    Given the entity "%s" with the key "Full Name"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | " padded ": LONG | a: OFFSET_DATE_TIME | key: MAP | "two\nlines": INT | naïve: FLOAT | "Full Name": LOCAL_DATE_TIME  |
      | before |  |  |  |  | 93771813337251474 | 0001-01-01T00:16:49.0-12:00 | {} | 1000 | null | 1969-12-31T23:33:08.0200100   |
      | update |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | 1969-12-31T23:33:08.0200100   |
      | delete | true |  |  |  | -6024673947856752866 | 0001-01-01T10:15:00-12:00 | {_nulls: BYTE_ARRAY "WpzorLw=", _Op: {}, " padded ": [[OFFSET_DATE_TIME 1515-04-18T09:17:07.9601Z, DOUBLE 1.890010241488019e118, BIG_DECIMAL null, BIG_INTEGER 895813380700602734240583434790405620799240543], BYTE_ARRAY "+/+/"]} | -331885390 | 1.0E7 | 2577-12-02T17:30:57.205783200 |
      | before |  |  |  |  | 9223372036854775807 | 9999-12-31T12:00:00Z | {} | 0 | 1 | 1970-01-01T00:30:13.80000     |
      | update | true |  |  |  | null | 0749-02-14T19:18:54-08:00 | {null: ARRAY null, "two\nlines": INT -2147483648, " padded ": OFFSET_TIME 00:00:00-08:00} | 1000 | 4.755772e18 | 1970-01-01T00:30:13.80000     |
      | insert |  | "a \"b\" \\ü" | 0 | "1e3" | (absent) | (absent) | (absent) | (absent) | (absent) | 7116-02-04T23:59:59.999999999 |
    Then the streams match the reference encoder

  Scenario: Case 51
    Given the settings
      | metadataFieldPrefix       | "§"        |
      | nullValueMode             | SENTINEL   |
      | binaryEncoding            | hex        |
      | trimStrategy              | minid      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the key "{entity}" holds a string
    And the entity "Order Items" with the keys "z", "a,b"
    And the entity's streamKey is "{entity}"
    When the source sends
      | op     | snapshot | transaction | ts_ms            | snapshot transaction | z: INT      | _Op: SHORT | "a,b": STRING | __op: INT   | "Full Name": OFFSET_TIME | MAXLEN: LOCAL_DATE |
      | update |          |             |                  |                      | -2094277556 | (absent)   | "\\"          | (absent)    | (absent)                 | (absent)           |
      | before |          |             |                  |                      | 1           | 0          | "%s\\𐤕"       | 2147483647  | 10:15:00-00:30           | 1119-04-14         |
      | update |          |             |                  | "007"                | 1           | 25609      | "%s\\𐤕"       | null        | null                     | 8949-08-06         |
      | insert |          | "007"       | 9007199254740991 |                      | 77890479    | (absent)   | "true"        | (absent)    | (absent)                 | (absent)           |
      | delete | true     | "0/16B3748" | 0                | "tx-41"              | 7           | null       | "{entity}"    | -2147483648 | 03:40:01.200-08:00       | 0113-03-09         |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | z: INT | _Op: SHORT | "a,b": STRING | __op: INT | "Full Name": OFFSET_TIME | MAXLEN: LOCAL_DATE |
      | before |  |  |  |  |  | null | 0 | "{/2~{entity}" | 730612206 | 16:12:33.1+05:45 | 5854-06-13         |
      | insert |  | "null" | 1993231128868 |  |  | null | (absent) | "{/2~{entity}" | (absent) | (absent) | (absent)           |
      | before |  |  |  |  |  | -797071944 | null | "RᎽ$1İ" | 1518052562 | 07:12:29.6+05:45 | 6360-07-13         |
      | update | true |  |  |  |  | -797071944 | -32768 | "RᎽ$1İ" | 1 | 15:33:35.958941900+01:00 | 2024-02-29         |
      | truncate |  | "0/16B3748" | 1949546740981 | "a \"b\" \\ü" | 1160469555563 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)           |
      | insert |  |  |  |  |  | 1000 | -32768 | "" | -539296628 | 18:20:45.09+14:00 | null               |
      | before |  |  |  |  |  | -1179171386 | 32029 | "éF\u{7f},%s" | 2147483647 | 23:59:59.999999999+01:00 | 8890-09-21         |
      | update |  |  |  | "007" | 1612045837134 | -1179171386 | -32768 | "éF\u{7f},%s" | -1838991642 | 00:00:00-03:30 | 1655-05-14         |
      | truncate | true | "0/16B3748" |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)           |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | z: INT | _Op: SHORT | "a,b": STRING | __op: INT | "Full Name": OFFSET_TIME | MAXLEN: LOCAL_DATE |
      | before |  |  |  |  |  | 0 | -1 | "0" | -59950528 | 02:15:15.1-12:00 | 0099-12-31         |
      | update |  |  |  |  |  | 0 | -32768 | "0" | 0 | 02:15:15.1-00:30 | 2024-02-29         |
      | update | true |  |  | "0/16B3748" | 9007199254740991 | 639104415 | null | "뻇a\u{a0}ba\u{feff}b𒬘a\u{2028}b" | 552744721 | 12:06:36+14:00 | 0099-12-31         |
      | insert | true |  |  | "null" | 1627745217722 | -385407209 | (absent) | "Ada" | (absent) | (absent) | (absent)           |
      | before |  |  |  |  |  | null | 2399 | "a\u{2028}b" | -1530705711 | 04:41:24.045196-08:00 | 0001-01-01         |
      | update |  |  |  |  |  | null | -1 | "a\u{2028}b" | -1748544369 | 03:48:00.0-12:00 | 2275-05-25         |
      | before |  |  |  |  |  | 165798019 | 1813 | "{\"a\":1}" | 1510863069 | 10:15:00.000000001Z | 4348-05-14         |
      | insert |  | "0/16B3748" | 1829836973796 |  |  | 165798019 | -1 | "{\"a\":1}" | 1 | 02:15:15.1+00:00 | 1969-12-31         |
    Then the write fails
    When the source sends
      | op     | snapshot | transaction   | ts_ms         | snapshot transaction | z: INT      | _Op: SHORT | "a,b": STRING | __op: INT   | "Full Name": OFFSET_TIME | MAXLEN: LOCAL_DATE |
      | delete |          |               |               |                      | -1          | null       | "(absent)"    | -1169836146 | 23:59:59.999999999-12:00 | 1969-12-31         |
      | before |          |               |               |                      | -1          | 0          | "<now>"       | 879315439   | 11:59:11.083404203+01:00 | null               |
      | insert |          |               |               |                      | -1          | 32767      | "<now>"       | -486257028  | null                     | 1582-10-10         |
      | delete | true     |               |               |                      | 1652634259  | -12485     | "%s"          | -1          | 10:15:00+05:45           | 2024-12-30         |
      | before |          |               |               |                      | -1610117447 | null       | "{}"          | 1000        | 06:01:05.29974467+14:00  | 9569-01-09         |
      | update |          | "a \"b\" \\ü" | 1760758767721 |                      | -1610117447 | 12153      | "{}"          | 1612181229  | 03:51:49+05:45           | 4820-11-07         |
      | before |          |               |               |                      | -2004715936 | null       | "23.50"       | -587969357  | 23:42:21.31008020-00:30  | 5693-03-09         |
      | update |          | "0/16B3748"   | 1851675446407 |                      | -2004715936 | 0          | "23.50"       | 1000        | 20:01:08.20258923-00:30  | 1969-12-31         |
      | before |          |               |               |                      | 2147483647  | 1264       | "<now>"       | -402097496  | 21:09:00.380261004+14:00 | null               |
      | update | true     | "0/16B3748"   |               | "0/16B3748"          | 2147483647  | null       | "<now>"       | 0           | 02:15:15.1+00:00         | 0001-01-01         |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 52
    Given the settings
      | nullValueMode             | SENTINEL |
      | nullSentinel              | "<nil>"  |
      | binaryEncoding            | Base64   |
      | includeBeforeImage        | false    |
      | trimApproximate           | false    |
      | pipelineBatchSize         | 1        |
      | trimMinIdRetentionSeconds | 1        |
    And the connection setting databaseName is "8"
    And the entity "naïve" with the key "_Op"
    And the entity's schema is " "
    And the reply to XADD 2 is held for 30 ms
    When the source sends
      | op     | snapshot | transaction | _Op: STRING        |
      | insert |          |             | null               |
      | delete |          |             | "Ada 23.50שלוםAda" |
      | delete | true     | "null"      | "$1\u{1}ß"         |
    And the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _Op: STRING   |
      | before |          |             |       |                      |                | null          |
      | update |          |             |       |                      |                | null          |
      | insert | true     |             |       | "null"               | 0              | "\té(absent)" |
      | insert | true     | "007"       | -1    | "a \"b\" \\ü"        |                | "\u{1b}[31m"  |
      | delete |          |             |       |                      |                | "a\u{feff}b𙗅" |
    And the source sends
      | op     | snapshot transaction | snapshot ts_ms | _Op: STRING |
      | before |                      |                | null        |
      | update | "007"                | 1866097286309  | null        |
    Then the streams match the reference encoder

  Scenario: Case 53
    Given the settings
      | streamKeyTemplate | "{scope}" |
      | payloadLayout     | JSON      |
      | binaryEncoding    | BASE64    |
      | trimApproximate   | false     |
      | pipelineBatchSize | 1         |
      | trimStrategy      | NONE      |
    And the connection setting databaseName is "5"
    And the entity "naïve" with the key "a.b"
    And the entity's schema is ""
    And the key mapping
      | prefix    | "$1"                       |
      | separator | "\|"                       |
      | keys      | ["Full Name","10","naïve"] |
    When the source inserts
      | snapshot | "Full Name": STRING | 10: BOOLEAN | _nulls: SHORT | naïve: LOCAL_DATE_TIME | " padded ": DOUBLE    | "a.b": INT |
      | true     | ""                  | null        | -281          | 2024-02-29T02:15:15.1  | 1.2773132747835254e74 | null       |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 54
    Given the settings
      | payloadLayout      | flat   |
      | binaryEncoding     | base64 |
      | includeBeforeImage | true   |
      | trimApproximate    | false  |
      | pipelineBatchSize  | 3      |
    And the entity "表" with the keys "_op_", "naïve"
    And the entity's schema is " "
    And the key mapping
      | prefix    | ADR    |
      | separator | "\\"   |
      | keys      | ["10"] |
    When the source sends
      | op     | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | _op_: LONG          | 10: BYTE | " padded ": OTHER   | naïve: INT  |
      | before |             |               |                      |                | 7043659579510817746 | 0        | "42"                | -2147483648 |
      | update | "0/16B3748" | 1658351805330 | "tx-41"              | -1             | 7043659579510817746 | 0        | "a\u{2028}btrue'\"" | -2147483648 |
      | before |             |               |                      |                | 305437891364333046  | -128     | "<now>霬"            | 7           |
      | insert |             |               | "0/16B3748"          |                | 305437891364333046  | -128     | "a'"                | 7           |
    And the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | _op_: LONG           | 10: BYTE | " padded ": OTHER                      | naïve: INT  |
      | delete | true     | "1e3"              | -1            | "null"               |                | -1334260885033588530 | -42      | "123e4567-e89b-12d3-a456-426614174000" | -1          |
      | insert | true     | "9007199254740993" | 1464700555210 |                      |                | 0                    | 0        | "123e4567-e89b-12d3-a456-426614174000" | 1804912787  |
      | before |          |                    |               |                      |                | 9007199254740993     | null     | null                                   | 2147483647  |
      | update |          |                    |               |                      |                | 9007199254740993     | null     | null                                   | 2147483647  |
      | insert | true     | "9007199254740993" | 1             |                      |                | 1789395210245143258  | 13       | (absent)                               | -2147483648 |
      | before |          |                    |               |                      |                | 4294967296           | null     | "0\\"                                  | 1000        |
      | update |          |                    |               | "tx-41"              | 1683747627969  | 4294967296           | null     | "42"                                   | 1000        |
      | insert |          |                    |               | "9007199254740993"   | 0              | -985052398686945803  | 0        | "123e4567-e89b-12d3-a456-426614174000" | 1000        |
    Then the streams match the reference encoder

  Scenario: Case 56
    Given the settings
      | streamKeyPrefix    | "ü $1\\"       |
      | jsonFieldName      | "the \"body\"" |
      | includeBeforeImage | false          |
      | emitMarkerEvents   | false          |
    And the entity "Order Items" with the key "null"
    When the source sends
      | op     | transaction | ts_ms         | null: LONG | _nulls_: BYTE_ARRAY | data: MAP | "say \"hi\"": ARRAY                              | _op_: LOCAL_DATE_TIME       | _id: BYTE_ARRAY |
      | insert |             |               | null       | "DQ=="              | {}        | null                                             | 1969-12-31T22:14:07.1720992 | "+/+/"          |
      | delete | "tx-41"     | 1706342998978 | null       | null                | null      | [FLOAT -1.4177624e-17, LONG 9223372036854775807] | null                        | "/w=="          |
      | insert |             |               | -1         | "fVGd5g=="          | {}        | []                                               | null                        | null            |
    Then the streams match the reference encoder

  Scenario: Case 57
    Given the settings
      | jsonFieldName       | data    |
      | metadataFieldPrefix | " "     |
      | binaryEncoding      | BASE64  |
      | includeBeforeImage  | true    |
      | emitMarkerEvents    | false   |
      | trimApproximate     | false   |
      | pipelineBatchSize   | 1000    |
      | trimStrategy        | MAX_LEN |
    And the entity "{x}" with the keys "a,b", "before", "_op"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a\|b": STRING | key: BYTE_ARRAY | "a,b": LONG | before: INT | "back\\slash": LOCAL_TIME | null: MAP | _op: BIG_INTEGER | MAXLEN: STRING |
      | before |  |  |  |  | "0a\u{c}b'00710:15:00" | "bnVsbA==" | 10000000 | -2147483648 | 02:15:15.1 | {10: [INT 1000], after: FLOAT 3.4028235e38, _nulls: OTHER "123e4567-e89b-12d3-a456-426614174000"} | -97583873300010 | null           |
      | insert |  |  |  |  | "a\u{c}b{entity}:" | "AAA=" | 10000000 | -2147483648 | 10:15:00.000000001 | {2: OFFSET_DATE_TIME 9901-08-18T10:15:00.000000001-12:00, ID: [DOUBLE -0.0, {after: OTHER "ȕNULL,__NULL__", " ": INT -1, "*": SHORT 17428}, STRING "NULL", OFFSET_TIME 13:41:11.1-08:00], "say \"hi\"": OFFSET_TIME 02:15:15.1+05:45} | -97583873300010 | "\u{0}"        |
      | before |  |  |  |  | "NaN" | "+/+/" | 6277664457261101460 | -1699330670 | 00:54:13.014 | {a: LONG 4294967296} | 18446744073709551616 | "{\"a\":1}"    |
      | update | "007" |  |  |  | "\u{1}" | "q83v" | 6277664457261101460 | -1699330670 | 13:01:25.238 | {"say \"hi\"": INT 7, _nulls: BOOLEAN true, ID: BIG_DECIMAL null} | 18446744073709551616 | "__NULL__ßZ𛝯"  |
      | before |  |  |  |  | ":" | "/w==" | -4727283164898776689 | 1000 | 10:15:00 | {" padded ": BOOLEAN true, id: SHORT 32767} | 9003942284301200806744940568507 | "a\u{2028}b"   |
      | update | "9007199254740993" | 1079452536392 | "a \"b\" \\ü" | 1380952985648 | "a\u{85}b" | "AAA=" | -4727283164898776689 | 1000 | 15:51:35.024289 | null | 9003942284301200806744940568507 | "a\u{feff}b)Ύ" |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | ts_ms | "a\|b": STRING | key: BYTE_ARRAY | "a,b": LONG | before: INT | "back\\slash": LOCAL_TIME | null: MAP | _op: BIG_INTEGER | MAXLEN: STRING     |
      | insert |  | "1e3" |  | null | "bnVsbA==" | -5619396591843900447 | -357140793 | 12:00:00 | {" padded ": OTHER "名前", null: [BIG_INTEGER 7, [BYTE_ARRAY "1Zd+hEAI", BOOLEAN false], LOCAL_TIME 11:39:27.960], before: [LOCAL_TIME 10:15:00.000000001, OFFSET_TIME 10:15:00-12:00, BYTE 127]} | -1 | "𗛕0[1]"            |
      | truncate | true |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)           |
      | delete |  | "1e3" | 0 | (absent) | (absent) | -1 | 0 | (absent) | (absent) | -5782877727952200089580802928290100384291572447009 | (absent)           |
      | delete | true | "9007199254740993" |  | null | "bnVsbA==" | 9007199254740993 | -2147483648 | null | {_nulls: BIG_INTEGER 3088925, tenant: LOCAL_DATE_TIME null, payload: LONG 10000000} | -7500673808939105050900900508050007022496301878578 | "{\"a\":1}"        |
      | delete |  |  |  | "𛚗\ta\u{c}btrue\r\n" | "/w==" | null | null | 02:15:15.1 | {_ops: {a: {"": [SHORT null, LOCAL_DATE null, OTHER "42", SHORT 32767]}, "a\|b": OTHER "123e4567-e89b-12d3-a456-426614174000"}} | 0 | "23.50שלוםé%s[1]" |
      | before |  |  |  | "," | "" | -1 | 1000 | null | {"": OFFSET_DATE_TIME 9999-12-31T12:09:33.46+00:00, op: DOUBLE -1.3390349041928077e258} | 18446744073709551616 | null               |
      | update |  |  |  | "," | "" | -1 | 1000 | null | {"": OFFSET_DATE_TIME 9999-12-31T12:09:33.46+00:00, op: DOUBLE -1.3390349041928077e258} | 18446744073709551616 | null               |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 58
    Given the settings
      | payloadLayout      | json |
      | jsonFieldName      | data |
      | binaryEncoding     | hex  |
      | includeBeforeImage | true |
    And the connection setting databaseName is "6"
    And the entity "表" with the keys "_Op", "before"
    And the entity's schema is ""
    When the source sends
      | op       | snapshot | transaction   | snapshot transaction | snapshot ts_ms   | __op: SHORT | __proto__: BYTE_ARRAY | _Op: LONG            | before: INT |
      | truncate | true     |               |                      |                  | (absent)    | (absent)              | (absent)             | (absent)    |
      | delete   | true     | "a \"b\" \\ü" |                      |                  | null        | null                  | 4294967296           | 1           |
      | before   |          |               |                      |                  | 0           | "60Qkx3/+ww=="        | null                 | 1           |
      | update   |          |               | "1e3"                | 9007199254740991 | 0           | "q83v"                | null                 | 1           |
      | insert   |          | "tx-41"       |                      |                  | (absent)    | (absent)              | -8185339853085029397 | 0           |
    Then the streams match the reference encoder

  Scenario: Case 60
    Given the settings
      | streamKeyPrefix     | ""     |
      | metadataFieldPrefix | " "    |
      | nullSentinel        | "∅"    |
      | binaryEncoding      | Base64 |
      | includeBeforeImage  | true   |
    And the entity "{x}" with the key "amount"
    When the source sends
      | op       | transaction   | ts_ms         | snapshot transaction | snapshot ts_ms | tenant: BIG_INTEGER                                         | amount: LONG         |
      | before   |               |               |                      |                | -2689448243008541628506865031000702194                      | -9223372036854775808 |
      | update   | "0/16B3748"   | 1479435286525 | "1e3"                | 1349821364362  | 18446744073709551616                                        | -9223372036854775808 |
      | before   |               |               |                      |                | -1                                                          | 6522083902815237267  |
      | update   |               |               |                      |                | 7                                                           | 6522083902815237267  |
      | insert   | "a \"b\" \\ü" |               |                      |                | 18446744073709551616                                        | -1                   |
      | before   |               |               |                      |                | -1                                                          | -6403049546971300656 |
      | update   |               |               | "0/16B3748"          |                | (absent)                                                    | -6403049546971300656 |
      | delete   | "007"         |               |                      |                | -7002009422889962404508582323040050060385746507457041736404 | 189983474390665086   |
      | before   |               |               |                      |                | -1                                                          | null                 |
      | truncate |               |               |                      |                | -1                                                          | null                 |
    Given the entity "say \"hi\"" with the key "two\nlines"
    And the connection is cut after XADD 1
    When the source sends
      | op       | snapshot | transaction | ts_ms            | snapshot transaction | snapshot ts_ms | "two\nlines": LONG   | 名前: BYTE | __op: OFFSET_TIME       | amount: OTHER |
      | before   |          |             |                  |                      |                | -9223372036854775808 | 77       | 07:38:38.50208879+00:00 | null          |
      | update   |          |             |                  | "tx-41"              |                | -9223372036854775808 | 0        | 02:15:15.1-03:30        | "é"          |
      | insert   |          |             |                  |                      |                | 2817880205198346718  | 122      | 20:41:23.40153Z         | "42"          |
      | truncate | true     | "1e3"       | 9007199254740991 | "007"                | 1284301233520  | (absent)             | (absent) | (absent)                | (absent)      |
      | before   |          |             |                  |                      |                | null                 | (absent) | (absent)                | (absent)      |
      | update   |          |             |                  | "1e3"                | 1              | null                 | (absent) | (absent)                | (absent)      |
      | truncate |          |             |                  |                      |                | (absent)             | (absent) | (absent)                | (absent)      |
      | insert   |          | "1e3"       |                  |                      |                | 9223372036854775807  | -128     | null                    | "42"          |
    Then the streams match the reference encoder

  Scenario: Case 62
    Given the settings
      | streamKeyPrefix           | cdc        |
      | payloadLayout             | Json       |
      | metadataFieldPrefix       | _          |
      | nullValueMode             | SENTINEL   |
      | nullSentinel              | NULL       |
      | binaryEncoding            | BASE64     |
      | includeBeforeImage        | true       |
      | trimApproximate           | true       |
      | trimStrategy              | MINID      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the entity "t" with the key "*"
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | "*": BIG_INTEGER                      | __proto__: SHORT | _nulls: MAP                        |
      | before |          |             |               |                      | 4746300356979909835960842501040907347 | -32768           | {名前: OFFSET_TIME 02:15:15.1+05:45} |
      | update |          |             |               |                      | 4746300356979909835960842501040907347 | 32767            | {}                                 |
      | insert |          | "0/16B3748" |               | "tx-41"              | 18446744073709551616                  | null             | {}                                 |
      | delete |          | "tx-41"     | 1014259903366 |                      | -4030606303                           | 4506             | {"😀": [], data: INT -1281873534}   |
      | insert | true     |             |               |                      | null                                  | 32767            | {}                                 |
      | before |          |             |               |                      | 0                                     | -1               | {key: FLOAT null}                  |
      | update |          | "tx-41"     | -1            |                      | 0                                     | -32768           | {z: BYTE 0}                        |
    Given the connection is cut after XADD 1
    When the source sends
      | op | transaction | ts_ms | "*": BIG_INTEGER | __proto__: SHORT | _nulls: MAP                                                  |
      | before |  |  | -200251802050000400094321737993102109302806230 | null | {_Op: [OTHER "42"], z: BIG_DECIMAL 332400738785.38E-21}      |
      | insert |  |  | -200251802050000400094321737993102109302806230 | -9130 | {_ops: [BIG_INTEGER 1000000000000000000000000, DOUBLE null], "a\|b": LONG 10000000, "": LOCAL_DATE null} |
      | before |  |  | -360043 | -30377 | {tenant: BYTE -126}                                          |
      | update | "1e3" | 1019008400581 | -360043 | -18657 | {"*": SHORT 0, 2: [BIG_DECIMAL 7E+3, BOOLEAN false, BYTE_ARRAY "/w=="]} |
      | before |  |  | 7 | -5028 | {id: SHORT -32768, _op: [{naïve: []}]}                       |
      | update | "0/16B3748" | 1210417817764 | 7 | 5835 | {op: OFFSET_DATE_TIME 1970-01-01T00:00:00+00:00, naïve: DOUBLE 1.7976931348623157E308} |
    Then the streams match the reference encoder

  Scenario: Case 63
    Given the settings
      | streamKeyTemplate  | "all changes" |
      | payloadLayout      | flat          |
      | nullValueMode      | SENTINEL      |
      | nullSentinel       | "∅"           |
      | binaryEncoding     | BASE64        |
      | includeBeforeImage | true          |
      | emitMarkerEvents   | false         |
    And the entity "orders" with the key "ID"
    And the key mapping
      | prefix    | "$1" |
      | suffix    | END  |
      | separator | "\|" |
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | "a,b": MAP | ID: DOUBLE | __proto__: STRING | name: BIG_INTEGER                          |
      | before |  |  |  |  | {} | 0 | null | 1000000000000000000000000                  |
      | insert |  | "a \"b\" \\ü" |  |  | {a: BOOLEAN false, _id: INT 2147483647, data: [LOCAL_TIME 00:00:00, LONG 9223372036854775807, FLOAT -0.0]} | 0 | "$1" | 0                                          |
      | before |  |  |  |  | null | Infinity | "Z" | 204030140071206640364324779742205          |
      | update |  | "a \"b\" \\ü" | "007" |  | {} | Infinity | null | 6060608001522764                           |
      | before |  |  |  |  | {"a\|b": [{}, BOOLEAN null, {"a,b": {}, _op: {}, naïve: [LOCAL_DATE_TIME 9610-04-16T23:58:03.20140, INT -1, OFFSET_DATE_TIME 9334-06-05T12:00:00Z]}], "": [], _id: [BIG_INTEGER 4452702609308840508507, FLOAT -Infinity]} | -3.661070847412031e200 | ",/\\" | -25450094512690705663313454113293049067247 |
      | update |  |  |  |  | {} | -3.661070847412031e200 | "10:15:00" | 7                                          |
      | before |  |  |  |  | null | null | null | -9                                         |
      | insert | true |  |  |  | {naïve: {"say \"hi\"": LONG 4294967296, _ops: {}, MAXLEN: {MAXLEN: BIG_INTEGER 7}}, z: BYTE 0} | null | "+OK\r\nী𐏪\u{10ffff}\r\n" | 0                                          |
      | insert |  |  | "null" | -1 | {__proto__: BIG_INTEGER 1000000000000000000000000, "two\nlines": OTHER "POINT (1 2)"} | 3.9090252663553275e192 | null | -981214038429069000953615081620280         |
    Given the connection is cut after XADD 2
    When the source sends
      | op | transaction | ts_ms | "a,b": MAP | ID: DOUBLE | __proto__: STRING | name: BIG_INTEGER          |
      | insert |  |  | {amount: LOCAL_DATE 1582-10-10} | 0.30000000000000004 | null | 1000000000000000000000000  |
      | delete |  |  | {} | null | "\u{10ffff}Ada" | -6282800078224025163844452 |
      | insert | "tx-41" | 0 | {MAXLEN: LOCAL_DATE_TIME null} | 2.1799800173961032e-44 | "\u{10ffff}^שלום\\n\r\n" | 7                          |
      | before |  |  | {"say \"hi\"": [OTHER "</b>&amp;", BYTE -117, OFFSET_TIME 12:00:00+14:00], naïve: SHORT null, tenant: LOCAL_DATE 9999-12-31} | NaN | "1.0E7" | 7                          |
      | insert |  |  | {} | NaN | "{entity}" | null                       |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a,b": MAP | ID: DOUBLE | __proto__: STRING | name: BIG_INTEGER | _keys: INT |
      | insert | "null" | 9007199254740991 | "9007199254740993" |  | {after: BYTE_ARRAY "bnVsbA==", "": LOCAL_DATE_TIME null, " ": LOCAL_DATE 0099-12-31} | 1.8131440437220207e28 | "\tß\"Adaİ" | 18446744073709551616 | (absent)   |
      | before |  |  |  |  | {"😀": [BOOLEAN false, [LOCAL_TIME 00:00:00, {"back\\slash": BOOLEAN false, null: BIG_INTEGER -40123074882283927013988507688581150440078038766652302803299, id: LOCAL_TIME 10:15:00}, [BIG_INTEGER -1, BIG_DECIMAL null, BIG_INTEGER -8500406070747101083634027075151470, BIG_DECIMAL -220791642530.00208896240873], LOCAL_DATE 1969-12-31]], " ": BOOLEAN true} | -1.506819452649726e169 | "" | -81577620654049027405062680609172485206478071604505006002 | (absent)   |
      | update | "1e3" | 1 | "1e3" | 1221829961141 | {} | -1.506819452649726e169 | "[1]" | 400018275 | (absent)   |
      | delete |  |  |  |  | {op: BOOLEAN false, ID: [{"Full Name": [LOCAL_DATE_TIME null, BOOLEAN true, LOCAL_DATE null, DOUBLE 100], null: {}}, BYTE_ARRAY "8Xx3lUUWaoffpsrssgDcE0qvJVzbMU2QAW+yY5oYGyuRKBWYwTrK6dXFiIHbnwQCiFFjjN6QXB6kZ0/WxhKPfCPvX5Sv5rPdfFVFSy8spH0DnQcZQ0cz92AfcA=="], z: FLOAT NaN} | 3.4680059280901286e-54 | "NULL" | 34020597469301619428400000600319108009024 | 1          |
      | before |  |  |  |  | {name: BIG_INTEGER -1, after: {}} | -Infinity | "23.50" | 1000000000000000000000000 | (absent)   |
      | update |  |  |  |  | (absent) | -Infinity | (absent) | (absent) | (absent)   |
      | before |  |  |  |  | {_id: BIG_INTEGER 0, _nulls: BIG_INTEGER 650190085172290738478208, z: []} | 4.4433795351184165e-21 | "," | 7 | (absent)   |
      | update | "1e3" | 9007199254740991 | "1e3" | 1792126975200 | {_id: BIG_INTEGER 0, _nulls: BIG_INTEGER 650190085172290738478208, z: []} | 4.4433795351184165e-21 | "," | 7 | (absent)   |
    Then the streams match the reference encoder

  Scenario: Case 64
    Given the settings
      | streamKeyPrefix           | ""      |
      | metadataFieldPrefix       | _       |
      | nullSentinel              | "<nil>" |
      | binaryEncoding            | hex     |
      | includeBeforeImage        | true    |
      | pipelineBatchSize         | 1       |
      | trimMinIdRetentionSeconds | -1      |
    And the connection setting databaseName is "10"
    And the entity "%s" with the key "a"
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | a: LONG              |
      | insert |          |             |               |                      | null                 |
      | delete |          | "0/16B3748" | 1371462088790 | "null"               | 0                    |
      | before |          |             |               |                      | -824324293741452567  |
      | update |          |             |               | "007"                | -824324293741452567  |
      | before |          |             |               |                      | 9223372036854775807  |
      | insert | true     |             |               |                      | 9223372036854775807  |
      | before |          |             |               |                      | -5957394360324656783 |
      | update |          |             |               |                      | -5957394360324656783 |
    And the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | a: LONG              |
      | insert   | true     | "tx-41"     | 1493920062315 |                      | -3873285110353986750 |
      | before   |          |             |               |                      | 1681339551345418682  |
      | update   | true     |             |               |                      | 1681339551345418682  |
      | before   |          |             |               |                      | 4294967296           |
      | update   |          | "007"       |               |                      | 4294967296           |
      | insert   |          | "tx-41"     | 0             | "1e3"                | 10000000             |
      | truncate |          |             |               |                      | (absent)             |
      | delete   |          |             |               |                      | 9223372036854775807  |
    And the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | a: LONG              |
      | insert |          | "null"      | 1553239210216 | "0/16B3748"          | 10000000             |
      | before |          |             |               |                      | -9223372036854775808 |
      | update | true     |             |               |                      | -9223372036854775808 |
    Then the streams match the reference encoder

  Scenario: Case 67
    Given the settings
      | streamKeyPrefix    | "{tag}"       |
      | nullValueMode      | omit_and_list |
      | nullSentinel       | "<nil>"       |
      | binaryEncoding     | Base64        |
      | includeBeforeImage | true          |
      | emitMarkerEvents   | false         |
    And the entity "a.b" with the key "key"
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op     | snapshot | transaction        | ts_ms            | key: INT   |
      | insert | true     | "9007199254740993" | 9007199254740991 | 7          |
      | insert | true     |                    |                  | 1588706900 |
      | insert |          | "0/16B3748"        | 1                | 1856141295 |
      | before |          |                    |                  | 1415541290 |
      | update | true     |                    |                  | 1415541290 |
      | before |          |                    |                  | null       |
      | update | true     |                    |                  | null       |
      | before |          |                    |                  | 7          |
      | update |          | "tx-41"            | 1                | 7          |
    Then the streams match the reference encoder

  Scenario: Case 68
    Given the settings
      | payloadLayout      | flat  |
      | binaryEncoding     | hex   |
      | includeBeforeImage | true  |
      | emitMarkerEvents   | false |
      | pipelineBatchSize  | 5     |
      | trimStrategy       | NONE  |
    And the connection setting databaseName is "8"
    And the entity "a\\b" with the keys "__proto__", "*", "_id"
    And the entity's schema is ""
    When the source sends
      | op       | snapshot | transaction | ts_ms            | z: STRING | __proto__: INT | 10: STRING | naïve: LOCAL_DATE | "Full Name": OFFSET_DATE_TIME | "*": STRING | _id: STRING               |
      | truncate | true     |             |                  | (absent)  | (absent)       | (absent)   | (absent)          | (absent)                      | (absent)    | (absent)                  |
      | insert   |          | "007"       | 9007199254740991 | "I<now>"  | 1000           | "\\"       | 2024-02-29        | 4830-01-12T12:00:00+00:00     | "{entity}졢" | "İ+OK\r\n\u{7f}{entity}I" |
    And the source sends
      | op | transaction | ts_ms | z: STRING | __proto__: INT | 10: STRING | naïve: LOCAL_DATE | "Full Name": OFFSET_DATE_TIME | "*": STRING | _id: STRING                     |
      | before |  |  | "NaN" | -506089869 | "+OK\r\n$1__NULL__{\"a\":1}" | 4278-01-09 | 0099-12-31T12:00:00+01:00 | "İ{\"a\":1}NaN" | "007名前{\"a\":1}Z__NULL__"       |
      | update |  |  | "Z" | -506089869 | "::%s" | 2024-02-29 | 0099-12-31T10:15:00.000000001+05:45 | "İ{\"a\":1}NaN" | "007名前{\"a\":1}Z__NULL__"       |
      | before |  |  | "/" | null | "$1톀:$1𑯶" | null | 5271-01-28T10:15:00-03:30 | "ʍ+OK\r\nß" | "\u{0}23.50a\u{a0}bFa\u{feff}b" |
      | update | "null" |  | "a\u{1f}b" | null | null | 0001-01-01 | 1096-05-28T14:14:22.8507660+05:30 | "ʍ+OK\r\nß" | "\u{0}23.50a\u{a0}bFa\u{feff}b" |
      | before |  |  | "" | 7 | "<now>" | 0576-11-25 | 0099-12-31T12:30:32.67039015+05:45 | "a\u{85}b" | " \\n\"a\u{85}b\\n"             |
      | update | "9007199254740993" | -1 | (absent) | 7 | (absent) | (absent) | (absent) | "a\u{85}b" | " \\n\"a\u{85}b\\n"             |
    Then the streams match the reference encoder

  Scenario: Case 69
    Given the settings
      | streamKeyPrefix     | "{tag}" |
      | jsonFieldName       | données |
      | metadataFieldPrefix | ""      |
      | nullSentinel        | "∅"     |
      | binaryEncoding      | BASE64  |
      | emitMarkerEvents    | false   |
    And the entity "a\\b" with the key "😀"
    And the entity's schema is dbo
    And the key mapping
      | suffix | ".v1" |
    When the source sends
      | op     | snapshot transaction | snapshot ts_ms | "😀": LONG            | 10: BIG_DECIMAL |
      | insert | "a \"b\" \\ü"        | 1515692762549  | 4294967296           | (absent)        |
      | delete |                      |                | -7779117365803211236 | 0.0600E+14      |
    And the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | "😀": LONG           | 10: BIG_DECIMAL      |
      | before   |          |             |               |                      |                | 5202643018776708399 | 0E-15                |
      | truncate |          |             |               |                      |                | 5202643018776708399 | 0.026127509000689E-2 |
      | insert   |          | "1e3"       |               | "null"               |                | 2182109442932374616 | 7E+3                 |
      | insert   |          | "tx-41"     | 1257891336448 |                      |                | -1                  | 0.0000001            |
      | insert   |          | "007"       | 1             | "007"                | 1962836126854  | 10000000            | (absent)             |
      | before   |          |             |               |                      |                | 4294967296          | -0.00                |
      | update   | true     |             |               | "0/16B3748"          |                | 4294967296          | 0.0000001            |
    Given the entity "{x}" with no key
    And the entity's schema is ""
    When the source sends
      | op     | snapshot | transaction | ts_ms |
      | insert |          |             |       |
      | insert | true     | "1e3"       | 0     |
    Then the streams match the reference encoder

  Scenario: Case 70
    Given the settings
      | payloadLayout       | FLAT     |
      | metadataFieldPrefix | "meta."  |
      | nullValueMode       | SENTINEL |
      | emitMarkerEvents    | false    |
      | trimStrategy        | MaxLen   |
      | trimMaxLen          | 1000     |
    And the entity "orders" with the key "tenant"
    And the entity's schema is " "
    When the source inserts
      | snapshot transaction | snapshot ts_ms   | 10: MAP             | a: ARRAY                             | tenant: BIG_INTEGER | _Op: STRING |
      | "9007199254740993"   | 9007199254740991 | {key: SHORT -32768} | [BYTE_ARRAY "YA==", {}, SHORT 12067] | -1                  | null        |
    Given the entity "$1" with no key
    And the entity's schema is "Ünï.code"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "meta.ts_ms": INT | "Full Name": MAP | "a\|b": BYTE_ARRAY | ID: ARRAY | null: ARRAY | data: STRING |
      | before |  |  |  |  | (absent) | {"a:b": BIG_DECIMAL 8916.6322930000580170, 名前: INT 0} | "ra4=" | null | [] | "\n"         |
      | insert |  |  | "null" | 1506230398166 | 1 | (absent) | (absent) | (absent) | (absent) | (absent)     |
      | before |  |  |  |  | (absent) | {} | "bnVsbA==" | [{}, [BIG_DECIMAL 0.44624666601651082, [], LOCAL_TIME 10:15:32.100205309]] | [] | null         |
      | update | "007" | 1 | "9007199254740993" |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)     |
      | truncate |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)     |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 72
    Given the settings
      | payloadLayout             | Json     |
      | nullValueMode             | sentinel |
      | binaryEncoding            | hex      |
      | includeBeforeImage        | true     |
      | trimStrategy              | MINID    |
      | trimMinIdRetentionSeconds | 3600     |
    And the connection setting databaseName is "1"
    And the entity "{x}" with the keys "back\\slash", "before", "two\nlines"
    And the entity's schema is " "
    And the entity's streamKey is " "
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op       | snapshot | transaction        | ts_ms         | "back\\slash": BOOLEAN | _ops: BIG_DECIMAL      | before: BIG_INTEGER       | "say \"hi\"": BYTE | "two\nlines": LONG   |
      | before   |          |                    |               | true                   | null                   | 1000000000000000000000000 | 0                  | 9223372036854775807  |
      | update   | true     | "a \"b\" \\ü"      | 1765022196545 | true                   | 6000270319341869600268 | 1000000000000000000000000 | null               | 9223372036854775807  |
      | truncate |          | "1e3"              | 0             | (absent)               | (absent)               | (absent)                  | (absent)           | (absent)             |
      | insert   |          | "0/16B3748"        | -1            | null                   | 0.7025773E-30          | -972081                   | 0                  | 9007199254740993     |
      | insert   |          | "9007199254740993" | -1            | false                  | (absent)               | 1000000000000000000000000 | (absent)           | -9223372036854775808 |
    And the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | "back\\slash": BOOLEAN | _ops: BIG_DECIMAL | before: BIG_INTEGER | "say \"hi\"": BYTE | "two\nlines": LONG   |
      | delete |  |  |  | true | -5613606613291490600.006787425073024663 | 7 | 0 | 1704773269476626603  |
      | insert | true |  |  | false | 23.50 | 217003010062797233012067324751940245721855994 | 79 | -3547350579114642532 |
      | insert |  | "007" |  | false | 7E+3 | 18446744073709551616 | 38 | -9223372036854775808 |
      | insert |  | "0/16B3748" | 1050860409126 | true | (absent) | 1000000000000000000000000 | (absent) | 3210363886271079439  |
    Then the streams match the reference encoder

  Scenario: Case 73
    Given the settings
      | metadataFieldPrefix       | ""     |
      | binaryEncoding            | base64 |
      | includeBeforeImage        | true   |
      | emitMarkerEvents          | false  |
      | trimStrategy              | MINID  |
      | trimMinIdRetentionSeconds | 86400  |
    And the entity "Order Items" with the key "before_"
    And the entity's schema is " "
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | before_: INT | 名前: OTHER | __proto__: STRING | z: BIG_DECIMAL | a: STRING | "*": FLOAT    |
      | insert | "tx-41" |  | "a \"b\" \\ü" | 1 | "" | "a" | 7000 | "名前true" | null          |
      | insert | "tx-41" | 0 |  | -1 | (absent) | (absent) | (absent) | (absent) | (absent)      |
      | before |  |  |  | 1172034933 | "POINT (1 2)" | "İßa\u{1f}b</b>&amp;쇐" | 0.048692 | " " | -22777250.0   |
      | update |  |  |  | 1172034933 | (absent) | (absent) | (absent) | (absent) | (absent)      |
      | delete |  |  |  | -1259337685 | "123e4567-e89b-12d3-a456-426614174000" | "\\n" | -4911107991007910080.54700408060 | "\\n" | -1.946177e-35 |
      | delete | "1e3" | 1530181301489 |  | -958528181 | "\u{8}" | ":" | 0.140608801001181 | "\|" | 0.1           |
    And the source sends
      | op     | transaction | ts_ms | before_: INT | 名前: OTHER                              | __proto__: STRING | z: BIG_DECIMAL   | a: STRING  | "*": FLOAT     |
      | before |             |       | -112388171   | "123e4567-e89b-12d3-a456-426614174000" | "賜é"             | -67971170.81E+27 | "10:15:00" | -2.0532517e-15 |
      | update | "null"      | 0     | -112388171   | "臉𙔪낲\\u0041"                           | "007é"           | 7E+3             | "a"        | null           |
      | delete |             |       | -982822475   | (absent)                               | (absent)          | (absent)         | (absent)   | (absent)       |
      | insert |             |       | -754751399   | "42"                                   | "\t"              | -0.00            | null       | 3.1813458e-12  |
    Given the entity "$1" with the keys "id", "_op"
    And the entity's schema is " "
    When the source sends
      | op     | transaction        | ts_ms | snapshot transaction | _Op: BIG_DECIMAL | id: INT     | _op: LONG           | _nulls: SHORT | 名前: OFFSET_TIME          |
      | before |                    |       |                      | 0                | -1985980512 | 9223372036854775807 | -32768        | null                     |
      | update | "null"             | -1    |                      | 23.50            | -1985980512 | 9223372036854775807 | 32767         | 05:31:59.100820250+01:00 |
      | delete | "9007199254740993" |       | "a \"b\" \\ü"        | 0                | 0           | 9223372036854775807 | 0             | 12:00:00+14:00           |
    Then the streams match the reference encoder

  Scenario: Case 74
    Given the settings
      | payloadLayout       | JSON  |
      | metadataFieldPrefix | " "   |
      | emitMarkerEvents    | false |
    And the entity "say \"hi\"" with the key "a.b"
    And the key mapping
      | prefix    | "$1" |
      | suffix    | END  |
      | separator | "::" |
    When the source sends
      | op     | snapshot | transaction   | ts_ms            | snapshot transaction | "a.b": OFFSET_DATE_TIME           | "a\|b": STRING | amount: LONG         | name: SHORT |
      | delete |          | "1e3"         |                  | "tx-41"              | 9999-12-31T19:06:50.00464300Z     | ","            | 10000000             | 23889       |
      | insert | true     |               |                  |                      | 0001-01-01T17:29:35.0040053-12:00 | null           | 10000000             | 7821        |
      | insert | true     | "a \"b\" \\ü" | 9007199254740991 |                      | 5935-11-13T00:00:00+05:30         | (absent)       | (absent)             | (absent)    |
      | delete |          |               |                  |                      | null                              | "true"         | -8919756075119654029 | 0           |
    Then the streams match the reference encoder

  Scenario: Case 75
    Given the settings
      | streamKeyPrefix   | "app:v1"  |
      | streamKeyTemplate | "{scope}" |
      | nullValueMode     | sentinel  |
      | nullSentinel      | NULL      |
      | binaryEncoding    | BASE64    |
      | trimStrategy      | MaxLen    |
      | trimMaxLen        | 1000      |
    And the entity "a.b" with the key "z"
    When the source sends
      | op     | "Full Name": OTHER | _op_: MAP | "a,b": ARRAY                                                 | z: STRING | ID: BIG_DECIMAL              |
      | update | "POINT (1 2)"      | null      | [STRING "%séİa\u{2028}b\\n", FLOAT Infinity, BOOLEAN true, OFFSET_DATE_TIME 2024-12-30T19:01:30.88Z] | "שלום"    | -973701827270.06105014634901 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 76
    Given the settings
      | streamKeyPrefix     | "ü $1\\" |
      | payloadLayout       | FLAT     |
      | metadataFieldPrefix | "meta."  |
      | nullSentinel        | null     |
      | binaryEncoding      | BASE64   |
      | includeBeforeImage  | false    |
      | trimMaxLen          | 1000     |
      | trimStrategy        | MaxLen   |
    And the entity "orders" with the key "name"
    And the entity's streamKey is own
    When the source sends
      | op       | snapshot transaction | snapshot ts_ms | name: OFFSET_TIME |
      | truncate | "007"                | 1              | (absent)          |
      | update   |                      |                | 20:57:58Z         |
    And the source sends
      | op | snapshot transaction | snapshot ts_ms | name: OFFSET_TIME | 10: ARRAY | null: MAP | "a.b": SHORT | payload: MAP                                                 |
      | before |  |  | 08:02:12.410-12:00 | [{"*": {"back\\slash": LONG 4294967296, payload: OFFSET_DATE_TIME 0099-12-31T02:15:15.1+14:00, " ": {}}}] | {before: {}, key: [BYTE -55, OFFSET_TIME 09:21:09.3964-03:30, BOOLEAN false, LONG -7237747756368527854]} | 30474 | null                                                         |
      | insert |  |  | 08:02:12.410-12:00 | [[BYTE_ARRAY "q83v", [INT 7], {a: BYTE_ARRAY null, null: [BIG_INTEGER 32244000070, BIG_INTEGER 1000000000000000000000000]}]] | {key: STRING "௼", __op: [OFFSET_TIME 12:00:00-03:30, LOCAL_TIME 00:00:00], _op: SHORT 0} | -1 | {}                                                           |
      | insert |  |  | 00:00:00+01:00 | [] | {before: [STRING "23.50\nكשלוםԪ", LOCAL_TIME 12:00:00]} | -25837 | {_ops: OTHER "123e4567-e89b-12d3-a456-426614174000", "back\\slash": [BYTE -74, LONG 4304973648217643167, FLOAT 0.1], _op: BIG_INTEGER 18446744073709551616} |
      | before |  |  | 06:27:07.0+14:00 | [{z: BIG_DECIMAL -58535005827694290320.0, op: {" padded ": DOUBLE 1e+23, "say \"hi\"": OFFSET_TIME 03:03:48.530+01:00, 10: LONG -7597944470707607975}, "say \"hi\"": STRING "\\u0041"}] | {__proto__: OFFSET_TIME 02:15:15.1Z} | -1 | {amount: {"": INT -1, name: STRING "NaN", amount: {_nulls: OFFSET_TIME 18:08:36.009-03:30, a: LONG null}}, __op: {name: FLOAT -6.6760036e-36, " ": SHORT -32768, "": [STRING null, [BIG_INTEGER 18446744073709551616, OTHER "123e4567-e89b-12d3-a456-426614174000"], BYTE 53]}} |
      | update | "a \"b\" \\ü" | 1010948853753 | 06:27:07.0+14:00 | (absent) | (absent) | (absent) | (absent)                                                     |
    Given the entity "表" with the key "*"
    And the entity's streamKey is " own key "
    When the source sends
      | op       | snapshot | transaction   | ts_ms         | snapshot transaction | "*": STRING  | "a:b": BYTE_ARRAY | "a\|b": BOOLEAN | "meta.ts_ms": INT |
      | truncate | true     | "null"        | 1             |                      | (absent)     | (absent)          | (absent)        | (absent)          |
      | delete   |          | "0/16B3748"   |               | "tx-41"              | "a\u{feff}b" | "EVgS/ogv"        | false           | (absent)          |
      | insert   |          | "a \"b\" \\ü" | 1759553870159 |                      | "٭::"        | "+/+/"            | null            | 1                 |
      | delete   |          |               |               |                      | "007ࡢ名前Z"    | "EFB7Hu0="        | false           | (absent)          |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 77
    Given the settings
      | streamKeyTemplate         | "{prefix}{entity}:{" |
      | payloadLayout             | flat                 |
      | jsonFieldName             | _op                  |
      | nullSentinel              | null                 |
      | includeBeforeImage        | true                 |
      | emitMarkerEvents          | false                |
      | pipelineBatchSize         | 1                    |
      | trimMaxLen                | 1                    |
      | trimStrategy              | minid                |
      | trimMinIdRetentionSeconds | 3600                 |
    And the connection setting databaseName is "12"
    And the entity "{x}" with the keys "MAXLEN", "after"
    And the entity's schema is ""
    And the entity's streamKey is " own key "
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op     | MAXLEN: LOCAL_DATE_TIME       | "two\nlines": INT | after: BIG_INTEGER                    | payload: STRING             | naïve: OFFSET_DATE_TIME         |
      | delete | 2024-02-29T10:15:00           | 0                 | -929905025453                         | "%s23.50a\u{85}b</b>&amp;𜠄" | null                            |
      | insert | 9592-09-12T23:59:59.999999999 | -1476119336       | 954711                                | "שלוםa\u{2028}b\u{1}"       | 4620-07-12T08:49:33.4100000Z    |
      | before | 2024-02-29T23:59:59.999999999 | -39199952         | 8885003841790070009304336005701030040 | ":"                         | 6447-04-24T19:36:54.45206-00:30 |
      | update | 2024-02-29T23:59:59.999999999 | 1505520292        | 8885003841790070009304336005701030040 | "\t\t名前*"                   | null                            |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | MAXLEN: LOCAL_DATE_TIME | "two\nlines": INT | after: BIG_INTEGER | payload: STRING | naïve: OFFSET_DATE_TIME             |
      | insert | "9007199254740993" | 1389295110824 | "007" | 0099-12-31T20:44:41.301249 | (absent) | 1000000000000000000000000 | (absent) | (absent)                            |
      | insert |  |  |  | 9999-12-31T00:00:00 | 861998480 | 0 | "10:15:00" | 0001-01-01T00:00:00+14:00           |
      | before |  |  |  | 3953-12-20T23:59:59.999999999 | -1536413044 | null | "{}Z{\"a\":1}a\u{85}bß" | 5576-04-22T07:28:51.5019970-08:00   |
      | update |  |  |  | 3953-12-20T23:59:59.999999999 | -1536413044 | null | "{}Z{\"a\":1}a\u{85}bß" | 5576-04-22T07:28:51.5019970-08:00   |
      | insert | "null" | 1161486752674 |  | 8182-09-13T07:41:02 | 7 | 980040802053543501052687030651546645633691024011184 | "\r\n" | 2024-02-29T10:15:00.000000001-08:00 |
      | delete |  |  |  | 0099-12-31T10:15:00 | null | -59078004099540717800280208413103 | null | 6386-12-05T02:15:15.1+05:45         |
      | insert |  |  |  | 4937-12-16T10:15:00 | (absent) | -1 | (absent) | (absent)                            |
    Then the streams match the reference encoder

  Scenario: Case 78
    Given the settings
      | streamKeyPrefix           | ""      |
      | streamKeyTemplate         | ""      |
      | metadataFieldPrefix       | "m "    |
      | nullSentinel              | " "     |
      | includeBeforeImage        | true    |
      | trimStrategy              | minid   |
      | trimMinIdRetentionSeconds | 2592000 |
    And replies arrive one byte at a time
    And the entity "say \"hi\"" with the keys "name", "*"
    And the entity's schema is " "
    And the entity's streamKey is " "
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | name: STRING      | _Op: FLOAT   | "*": STRING  | __proto__: BOOLEAN |
      | delete |          |             |               |                      |                | "[1]"             | 2.4305477    | null         | null               |
      | before |          |             |               |                      |                | "1.0E7"           | Infinity     | "'"          | false              |
      | update | true     |             |               |                      |                | "1.0E7"           | 5.01872e-5   | "'"          | null               |
      | insert |          |             |               |                      |                | "\|\|ᘇa\u{a0}b"   | 1.8679045e23 | "\"ac{}\r\n" | false              |
      | insert |          |             |               | "null"               | 1038997834370  | "a\u{1f}bNaNNULL" | 2.0611278e17 | "a\u{c}b"    | false              |
      | before |          |             |               |                      |                | "İ"               | 16777216     | "a\u{a0}b"   | true               |
      | update |          |             |               |                      |                | "İ"               | -Infinity    | "a\u{a0}b"   | true               |
      | before |          |             |               |                      |                | "😀"               | 1            | "NaN"        | true               |
      | update |          | "007"       | 1321315598681 |                      |                | "😀"               | NaN          | "NaN"        | null               |
    And the source sends
      | op       | name: STRING | _Op: FLOAT | "*": STRING | __proto__: BOOLEAN |
      | truncate | (absent)     | (absent)   | (absent)    | (absent)           |
      | delete   | "NULL"       | 1          | "Ada"       | false              |
    Given the entity "a::b" with the keys "tenant", "MAXLEN", "😀"
    And the entity's streamKey is " "
    When the server closes the idle connections
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _id: ARRAY | "a\|b": OTHER | tenant: LONG | op: ARRAY | MAXLEN: BIG_INTEGER | before: DOUBLE | data: BOOLEAN | "😀": LONG           |
      | before |  |  |  |  |  | [BIG_INTEGER 30051093807002007500160057006210500330401104007915] | null | -4631100606973033461 | null | 18446744073709551616 | -3.456547124917029e-54 | false | 8699302554616824889 |
      | update | true |  |  |  |  | [BIG_INTEGER 30051093807002007500160057006210500330401104007915] | null | -4631100606973033461 | null | 18446744073709551616 | -3.456547124917029e-54 | false | 8699302554616824889 |
      | insert |  | "tx-41" |  |  |  | [BIG_DECIMAL 48003061202600938.047645, STRING "a\u{a0}b10:15:00'", OTHER "POINT (1 2)", LONG 9007199254740993] | "42" | 10000000 | [DOUBLE -0.0] | 18446744073709551616 | -3.4187380369788166e276 | true | null                |
      | before |  |  |  |  |  | [OTHER "NaN"] | "{entity}{\"a\":1}W\r\né" | 1415974433391051056 | [] | -9892008140038902715034450015701009632088695 | null | true | 4294967296          |
      | update |  |  |  |  |  | [] | "POINT (1 2)" | 1415974433391051056 | [{__proto__: {_op: {"back\\slash": OFFSET_TIME 02:15:15.1Z, 10: LOCAL_DATE_TIME 1969-12-31T00:04:38.880}}, " ": BIG_INTEGER 18446744073709551616, "": {data: OTHER ""}}, SHORT 14121, BIG_INTEGER 62886766416902780909664830590071709490300] | -9892008140038902715034450015701009632088695 | -4.151154985226711e245 | false | 4294967296          |
      | insert |  | "1e3" | 1972616501054 |  |  | [[LOCAL_DATE 1970-01-01, [[], BIG_DECIMAL -0.0406023102219, LONG null]], {ID: STRING "'\\n"}, OTHER "\u{1}:a\u{feff}b'"] | "POINT (1 2)" | -1 | null | -1400218079 | 1e21 | true | 4294967296          |
      | delete | true | "tx-41" | 1634072347933 |  |  | (absent) | (absent) | 4294967296 | (absent) | 18446744073709551616 | (absent) | (absent) | -689618929012874687 |
      | insert | true |  |  | "0/16B3748" | 1 | [{}] | "42" | 10000000 | [{"a,b": [OFFSET_DATE_TIME 8034-06-24T23:59:59.999999999+14:00, [BIG_INTEGER 1000000000000000000000000, STRING "-0"], BYTE -128], 2: {naïve: BYTE_ARRAY "/w==", op: BYTE_ARRAY "OjEb", _id: LOCAL_DATE 3674-04-12}, 10: []}, {__op: OFFSET_DATE_TIME 2530-07-28T17:14:44.30256003+00:00, "": [LONG 10000000]}, LOCAL_DATE null, [[SHORT 0, STRING "a\u{a0}b\n", {"say \"hi\"": STRING null, "back\\slash": FLOAT -0.0}, LOCAL_DATE_TIME 5593-09-19T02:30:59.14], OFFSET_TIME 02:15:15.1-03:30]] | 1000000000000000000000000 | null | true | -1                  |
    Given the entity "say \"hi\"" with the keys "name", "*"
    And the entity's schema is " "
    And the entity's streamKey is " "
    When the source sends
      | op     | transaction | ts_ms | snapshot transaction | snapshot ts_ms | name: STRING | _Op: FLOAT     | "*": STRING | __proto__: BOOLEAN |
      | delete |             |       | "9007199254740993"   |                | null         | -4.3898584e-14 | "名前"        | true               |
      | insert | "007"       | 1     | "tx-41"              | -1             | ""           | 1.0E7          | "\n"        | true               |
    Then the streams match the reference encoder

  Scenario: Case 79
    Given the settings
      | pipelineBatchSize | 3      |
      | trimStrategy      | MAXLEN |
      | trimMaxLen        | 2      |
    And the entity "表" with the key "_ops"
    And the entity's schema is "Ünï.code"
    When the source inserts
      | transaction | ts_ms | _ops: STRING | id: BIG_INTEGER | __op: BYTE_ARRAY | before: BOOLEAN | __proto__: ARRAY | "a,b": OFFSET_DATE_TIME | op: LOCAL_TIME |
      | |  | ",\\u0041\u{7f}" | 9901441004021003204725470015 | "euovPD7fUD0/cOX+55/JR0i7yki+Y5NtCqZjtrWPeRZTt/SdfCLTwTwCT7lNqInJF5BQYvqwQdGBu5Kg0hHI6i7rr55uEQCIXVXZWB9N+dZ9XF9JdLpeA0fkyKnwZG2K56IqP0ARUYeCpFFN/9bMvIDOjm/43kKAyeTQMw==" | true | null | 4760-06-19T00:00:00+05:45 | 02:15:15.1     |
      | "9007199254740993" | 1806406430630 | "\t" | -1 | "fibLamvK4A==" | false | null | 6426-04-21T10:15:00.000000001-08:00 | 10:15:00       |
    Given the entity "a::b" with the key "a|b"
    And the entity's schema is dbo
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | __proto__: LOCAL_DATE | "a\|b": OFFSET_DATE_TIME | "Full Name": STRING | a: BIG_DECIMAL | _Op: ARRAY | "a:b": STRING | "back\\slash": OTHER |
      | before |  |  |  |  | 1568-01-07 | 5015-09-15T02:15:15.1Z | "10:15:00" | 0E-15 | [BOOLEAN true, BIG_DECIMAL -0.00, BOOLEAN true, [LOCAL_DATE_TIME 3217-10-12T23:59:59.999999999, STRING null, [DOUBLE 1e21, FLOAT 7.982359e-34, FLOAT 1.2815401e-22], OFFSET_TIME 04:47:23.50060780+05:45]] | "名前" | "42"                 |
      | update |  | "a \"b\" \\ü" | -1 | "007" | (absent) | 5015-09-15T02:15:15.1Z | (absent) | (absent) | (absent) | (absent) | (absent)             |
      | insert |  |  |  |  | 0001-01-01 | 8888-10-16T04:10:26.030900+05:45 | "</b>&amp;" | null | [] | "<now>" | "a\u{85}b"*317       |
      | before |  |  |  |  | 8443-03-21 | 1969-12-31T16:37:47.29149082+05:45 | "🡉\t\u{1b}[31m<now>%s" | -0.42046013702737182127 | [] | "שלום" | "0"                  |
      | update |  |  |  |  | (absent) | 1969-12-31T16:37:47.29149082+05:45 | (absent) | (absent) | (absent) | (absent) | (absent)             |
      | insert |  | "1e3" |  |  | 0099-12-31 | 1969-12-31T19:08:24.77-03:30 | "23.50__NULL__旜10:15:00true" | null | [[BYTE -39], BIG_DECIMAL -78618029572939803.900, [[BIG_INTEGER -8308040054000255605324230481404002060026007676, INT -2147483648, OFFSET_DATE_TIME 1970-01-01T10:15:00.000000001+05:45], OFFSET_TIME 12:00:00Z], OFFSET_DATE_TIME 1775-09-07T10:15:00.000000001+14:00] | "=" | "\u{7f}"             |
      | insert | true |  |  |  | (absent) | 4557-12-01T03:46:35.00959Z | (absent) | (absent) | (absent) | (absent) | (absent)             |
    Then the streams match the reference encoder

  Scenario: Case 80
    Given the settings
      | streamKeyTemplate  | "{{entity}}" |
      | payloadLayout      | JSON         |
      | nullSentinel       | "∅"          |
      | binaryEncoding     | HEX          |
      | includeBeforeImage | true         |
      | trimApproximate    | false        |
      | trimStrategy       | NONE         |
    And the entity "a\\b" with the key "a.b"
    And the entity's schema is " "
    When the source sends
      | op       | snapshot | transaction | ts_ms         | "a.b": INT  | _nulls: LONG        |
      | insert   |          | "tx-41"     | 0             | -2147483648 | (absent)            |
      | delete   | true     | "1e3"       | 0             | -1510469801 | (absent)            |
      | insert   |          | "tx-41"     | 1772644410388 | 1821856421  | 9223372036854775807 |
      | insert   |          | "007"       | 1987212825275 | -2147483648 | 10000000            |
      | truncate |          |             |               | (absent)    | (absent)            |
    Then the streams match the reference encoder

  Scenario: Case 81
    Given the settings
      | streamKeyPrefix       | "{tag}"  |
      | payloadLayout         | Json     |
      | nullValueMode         | SENTINEL |
      | binaryEncoding        | BASE64   |
      | includeBeforeImage    | true     |
      | trimApproximate       | true     |
      | pipelineBatchSize     | 1        |
      | sourceChangeRetention | 7        |
      | trimStrategy          | MAXLEN   |
      | trimMaxLen            | 1        |
    And the connection setting databaseName is "7"
    And the entity "a::b" with the keys "op", "amount"
    When the source sends
      | op | transaction | ts_ms | _op: LONG | "two\nlines": ARRAY | __proto__: INT | op: BIG_INTEGER | amount: BIG_INTEGER | "a,b": STRING        |
      | before |  |  | 4294967296 | [] | 1234929122 | null | 61060088779414033120001882608530800067053003407712100170 | "(absent)a\u{85}b"   |
      | update |  |  | 4294967296 | [] | 1234929122 | null | 61060088779414033120001882608530800067053003407712100170 | "(absent)a\u{85}b"   |
      | insert | "1e3" | -1 | 6939932525099841777 | [BOOLEAN false, LONG -3691608128507326032, FLOAT 3.4028235e38] | -1122006311 | -1 | -81004406340980600000460036 | ""                   |
      | before |  |  | 9223372036854775807 | [[BIG_INTEGER -1, OFFSET_TIME 00:00:00+05:30, LOCAL_DATE 9999-12-31, FLOAT -1.2907394e-32]] | 1000 | 7 | 7 | ",a\u{feff}bꟹ𚑣\u{1}" |
      | update | "007" | 1 | (absent) | (absent) | (absent) | 7 | 7 | (absent)             |
    And the source sends
      | op | snapshot transaction | snapshot ts_ms | _op: LONG | "two\nlines": ARRAY | __proto__: INT | op: BIG_INTEGER | amount: BIG_INTEGER | "a,b": STRING |
      | before |  |  | null | [[LOCAL_DATE_TIME null, BYTE_ARRAY "", [SHORT -1, BOOLEAN true]], DOUBLE 4.9E-324, {a: OTHER "偷"}, BYTE_ARRAY "AAA="] | -1305624622 | 53401487 | -38140308281433950096224814097638586425698605248950584420760 | "::"          |
      | update |  |  | (absent) | (absent) | (absent) | 53401487 | -38140308281433950096224814097638586425698605248950584420760 | (absent)      |
      | before |  |  | 1260630744133235731 | [LONG 9223372036854775807, INT -1699776624, LOCAL_DATE 1969-12-31, OTHER "123e4567-e89b-12d3-a456-426614174000"] | -1 | -352050582917400533004219452050728267 | 1000000000000000000000000 | null          |
      | update | "a \"b\" \\ü" | 1539136602189 | 6709404232571300211 | [INT -152160099, FLOAT 9.01397e-7] | 868915575 | -352050582917400533004219452050728267 | 1000000000000000000000000 | ""            |
    And the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | _op: LONG | "two\nlines": ARRAY | __proto__: INT | op: BIG_INTEGER | amount: BIG_INTEGER | "a,b": STRING   |
      | before |  |  |  | -487534445755191806 | [{"two\nlines": STRING "\n", 2: INT -1096583048}, BIG_INTEGER -1, BIG_INTEGER 0, INT 2141686709] | 0 | -1 | -1 | "𝊾'𐑮23.50\u{0}" |
      | update | true |  |  | -1952129452948683288 | [BIG_DECIMAL 7000.00] | 367119966 | -1 | -1 | "0RZ\\u0041"    |
      | before |  |  |  | 125444093169709013 | [{}, MAP null] | -1 | 0 | -5900020007354047080265200903799386910941403005999170911910 | "\u{10ffff}\\n" |
      | update |  | "0/16B3748" | 1443012463003 | 10000000 | [[BOOLEAN true, [], FLOAT 1, OTHER "123e4567-e89b-12d3-a456-426614174000"]] | 1412402656 | 0 | -5900020007354047080265200903799386910941403005999170911910 | "\u{0}"         |
    And the source sends
      | op     | snapshot | _op: LONG           | "two\nlines": ARRAY | __proto__: INT | op: BIG_INTEGER                                      | amount: BIG_INTEGER  | "a,b": STRING |
      | delete |          | 2513216793265192333 | []                  | null           | 6516300864050610028482026717806630102262740675172970 | -1                   | "{}*"         |
      | insert | true     | null                | null                | -1275117061    | 7                                                    | 18446744073709551616 | null          |
    Then the streams match the reference encoder

  Scenario: Case 82
    Given the settings
      | streamKeyPrefix       | "ü $1\\" |
      | payloadLayout         | Json     |
      | binaryEncoding        | base64   |
      | sourceChangeRetention | 7        |
      | pipelineBatchSize     | 0        |
    And the entity "{x}" with the keys "op", "data", "_Op"
    When the source sends
      | op       | snapshot | snapshot transaction | snapshot ts_ms | op: INT     | data: STRING          | _Op: BIG_INTEGER                                 |
      | insert   |          | "tx-41"              | 1              | 2147483647  | "0"                   | -1                                               |
      | before   |          |                      |                | null        | "$1"                  | 1000000000000000000000000                        |
      | update   | true     |                      |                | null        | "$1"                  | 1000000000000000000000000                        |
      | before   |          |                      |                | null        | "\r\n\"{\"a\":1}007İ" | -80044180489125063169570801020030040090630007268 |
      | truncate |          |                      |                | null        | "\r\n\"{\"a\":1}007İ" | -80044180489125063169570801020030040090630007268 |
      | insert   |          |                      |                | -2137970594 | "NaN\|"               | 1000000000000000000000000                        |
      | insert   |          |                      |                | 1421105941  | null                  | -35809040034600000676136082682060483607          |
      | before   |          |                      |                | 0           | "\u{0}"               | -4800008780601001756190084687                    |
      | update   |          |                      |                | 0           | "\u{0}"               | -4800008780601001756190084687                    |
    Then the write fails
    When the source sends
      | op       | snapshot | transaction | ts_ms            | snapshot transaction | snapshot ts_ms | op: INT     | data: STRING | _Op: BIG_INTEGER                      |
      | insert   |          | "0/16B3748" |                  |                      |                | null        | "1.0E7"      | 190                                   |
      | truncate |          | "null"      | 1773579170513    | "0/16B3748"          | 1263516532392  | (absent)    | (absent)     | (absent)                              |
      | delete   | true     | "0/16B3748" | 9007199254740991 |                      |                | -1664544504 | "NULL"       | 18446744073709551616                  |
      | before   |          |             |                  |                      |                | -2004260027 | ""           | null                                  |
      | truncate |          | "0/16B3748" | 1340469748152    |                      |                | -2004260027 | ""           | null                                  |
      | insert   |          |             |                  | "0/16B3748"          | 1341233143785  | 1           | null         | 1887201068001490207401069750578529242 |
    Then the write fails
    When the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms   | op: INT     | data: STRING | _Op: BIG_INTEGER     |
      | insert | true     | "9007199254740993" | 1853811440267 |                      |                  | -1206872762 | " "          | 0                    |
      | insert |          | "0/16B3748"        | 1166405556660 | "null"               | 9007199254740991 | 403956180   | "007"        | -1                   |
      | before |          |                    |               |                      |                  | 2147483647  | null         | 7                    |
      | update |          |                    |               |                      |                  | 2147483647  | null         | 7                    |
      | before |          |                    |               |                      |                  | 856595669   | "\u{0}$1춱"   | 18446744073709551616 |
      | update |          | "tx-41"            | 1986591116735 |                      |                  | 856595669   | "\u{0}$1춱"   | 18446744073709551616 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 83
    Given the settings
      | payloadLayout       | FLAT    |
      | jsonFieldName       | payload |
      | metadataFieldPrefix | "§"     |
      | nullSentinel        | NULL    |
    And the entity "$1" with the key "a|b"
    When the source sends
      | op | snapshot | transaction | ts_ms | amount: OFFSET_TIME | __proto__: MAP | "a,b": ARRAY | "a\|b": LONG         |
      | insert |  |  |  | 23:59:59.999999999-00:30 | {10: [OFFSET_DATE_TIME 2024-12-30T10:15:00+00:00, LOCAL_TIME 10:15:00.000000001, [BIG_INTEGER 1028402060442444531600000195603792, LOCAL_DATE_TIME null, BOOLEAN false, BOOLEAN false], {_Op: BYTE -90, op: OFFSET_DATE_TIME 0001-01-01T00:00:00Z}], "a\|b": BYTE_ARRAY "AA=="} | [[{}, [], [{"a.b": SHORT -7870, "a,b": OFFSET_DATE_TIME 1493-05-14T23:59:59.999999999-03:30}, FLOAT -0.0, BYTE 17, OFFSET_DATE_TIME 2024-02-29T08:03:09.0038-08:00]]] | -3750345350655378998 |
      | before |  |  |  | 10:15:00.000000001+05:30 | {name: OFFSET_DATE_TIME 2597-09-07T03:31:21.5498Z} | [LOCAL_DATE 3039-03-23, INT 0] | -4736750988192405154 |
      | update | true |  |  | (absent) | (absent) | (absent) | -4736750988192405154 |
      | before |  |  |  | 17:18:53.153Z | null | [[[[[[BYTE -1]]]]]] | -1                   |
      | update |  | "null" | 1508575293348 | 10:13:54.80090070+05:30 | {} | [[INT 1000, [], {}, LOCAL_TIME 10:54:40.4020500]] | -1                   |
    Then the streams match the reference encoder

  Scenario: Case 84
    Given the settings
      | jsonFieldName      | données |
      | includeBeforeImage | false   |
      | pipelineBatchSize  | 1000    |
      | trimStrategy       | NONE    |
    And the entity "Order Items" with the key "null"
    And the entity's schema is "Ünï.code"
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | name: BIG_INTEGER    | null: STRING            | _key: INT |
      | insert |          |                    |               | "0/16B3748"          | 1272967120350  | 18446744073709551616 | "'𑀊🔱"                   | (absent)  |
      | delete |          | "9007199254740993" | -1            |                      |                | -712379140060239     | "a\u{1f}b"              | 1         |
      | delete | true     | "null"             | 1452245009667 |                      |                | 7                    | "</b>&amp;\n$1֚吓"       | (absent)  |
      | delete | true     | "1e3"              |               | "null"               |                | 18446744073709551616 | "\\__NULL__\\u0041-0é" | (absent)  |
    Given the entity "a::b" with the key "a|b"
    And the entity's streamKey is " "
    When the source sends
      | op     | snapshot | transaction | ts_ms         | "Full Name": BIG_INTEGER  | "a\|b": STRING |
      | before |          |             |               | 1000000000000000000000000 | "\u{10ffff}𔲣̩" |
      | insert | true     |             |               | 0                         | "\u{10ffff}𔲣̩" |
      | insert |          | "1e3"       | 1             | (absent)                  | "%s"           |
      | insert |          |             |               | (absent)                  | null           |
      | insert | true     |             |               | 18446744073709551616      | "é"            |
      | before |          |             |               | 7                         | "\u{1}"        |
      | update |          | "null"      | 1929647545513 | 0                         | "\u{1}"        |
      | before |          |             |               | 300540900                 | "Z"            |
      | update |          |             |               | -1                        | "Z"            |
    And the source sends
      | op       | snapshot | transaction   | ts_ms | "Full Name": BIG_INTEGER | "a\|b": STRING |
      | before   |          |               |       | 217063016296             | "שלום"         |
      | truncate | true     |               |       | null                     | "שלום"         |
      | insert   |          |               |       | -5774631118              | ""             |
      | before   |          |               |       | -1                       | "é"           |
      | update   |          |               |       | (absent)                 | "é"           |
      | insert   |          | "a \"b\" \\ü" | 0     | -1                       | "::/"          |
      | insert   |          |               |       | -5005309108026683        | "NULL"         |
    Then the streams match the reference encoder

  Scenario: Case 86
    Given the settings
      | streamKeyPrefix   | "app:v1"      |
      | streamKeyTemplate | "{scope}"     |
      | payloadLayout     | flat          |
      | nullValueMode     | OMIT_AND_LIST |
      | nullSentinel      | " "           |
      | binaryEncoding    | base64        |
      | trimApproximate   | false         |
    And the server requires the password "s3cret"
    And the connection setting username is ""
    And the connection setting password is "s3cret"
    And the entity "a::b" with the key "say \"hi\""
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op | snapshot | transaction | ts_ms | before: SHORT | "*": OTHER | id: LOCAL_DATE_TIME | _id: MAP | "say \"hi\"": LONG | _nulls_: STRING |
      | before |  |  |  | -32768 | "123e4567-e89b-12d3-a456-426614174000" | 2089-06-18T16:06:14.1 | {} | 13920192997735652 | "\t"            |
      | update | true | "9007199254740993" | 1975286431647 | -16708 | "POINT (1 2)" | 1248-04-24T12:09:47 | {"": [LOCAL_TIME 00:00:00, DOUBLE 9.804050732333668e32, STRING "Za\u{1f}bA\u{1b}[31m"], "say \"hi\"": LOCAL_TIME 08:59:55.6040, "two\nlines": BYTE 114} | 13920192997735652 | "࿑ßß𗑱"          |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | before: SHORT | "*": OTHER | id: LOCAL_DATE_TIME | _id: MAP | "say \"hi\"": LONG | _nulls_: STRING        |
      | truncate |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)               |
      | before |  |  |  |  | -1 | "123e4567-e89b-12d3-a456-426614174000" | 0865-02-18T12:02:30.30 | {after: DOUBLE 1e+23, naïve: {}, data: {10: [{}, DOUBLE 0.1, {}, LOCAL_TIME 15:34:02.845070], "two\nlines": STRING "-0\u{1}éঌ", "😀": {MAXLEN: BYTE null, "say \"hi\"": {}}}} | -7291839960155930347 | "a\u{2028}b"           |
      | insert |  |  |  | "1e3" | 0 | "🇃" | 7943-09-03T10:15:00.000000001 | {"a:b": [INT 1554361778, [], OTHER null, OTHER "POINT (1 2)"], "": [FLOAT -7.016623e-9, [[LOCAL_DATE 1969-12-31, OFFSET_DATE_TIME 2037-03-21T05:27:09.2796729-12:00], BOOLEAN false, {id: FLOAT 0.1}]], payload: [{"😀": [], tenant: [], MAXLEN: [OFFSET_DATE_TIME 9503-08-12T23:59:59.999999999-00:30, OTHER null, OFFSET_DATE_TIME 6162-08-23T18:18:34.0408+01:00, SHORT -32768]}, BIG_DECIMAL 0, LOCAL_DATE 7093-06-15]} | -7291839960155930347 | "NULL"                 |
      | before |  |  |  |  | 13355 | "10:15:00" | 1970-01-01T02:36:54.93300950 | {"back\\slash": [{" padded ": BIG_DECIMAL 0, 10: LOCAL_DATE 0001-01-01}], name: BYTE -34} | 9094289624286159342 | "null"                 |
      | update |  | "1e3" | -1 |  | 8299 | "\\n<now>0*" | null | {"a,b": {"": LOCAL_DATE 1969-12-31}, tenant: SHORT -1} | 9094289624286159342 | ""                     |
      | delete | true |  |  |  | 0 | "42" | 0099-12-31T00:10:16.04313 | {} | 9223372036854775807 | "{entity}"             |
      | delete |  |  |  |  | 19618 | "123e4567-e89b-12d3-a456-426614174000" | 2024-02-29T00:00:00 | {_id: BYTE_ARRAY "dIo=", _op: INT 2061588613} | -2242564145308129549 | "::"                   |
      | before |  |  |  |  | -1 | "42" | 1875-12-05T00:00:00 | null | -1 | "\u{8}"                |
      | update |  |  |  |  | -26201 | "1.0E7{entity}\t" | 1832-10-21T10:15:00.000000001 | {amount: BOOLEAN true, "say \"hi\"": BIG_DECIMAL -0.00, data: BYTE_ARRAY "+/+/"} | -1 | "{}0 {entity}a\u{a0}b" |
    Then the write fails
    When the source sends
      | op | transaction | ts_ms | before: SHORT | "*": OTHER | id: LOCAL_DATE_TIME | _id: MAP | "say \"hi\"": LONG | _nulls_: STRING |
      | insert | "null" |  | -10056 | "__NULL__" | 0748-07-27T18:36:54 | {before: LOCAL_TIME null, "a.b": [[OFFSET_TIME 07:41:33.4896+01:00, BOOLEAN true, {null: LOCAL_DATE_TIME 2024-12-30T08:48:34, "": LOCAL_TIME 00:00:00, " ": DOUBLE 0}], LOCAL_TIME 10:15:00, LONG -1713534381459363948]} | null | "ױ"             |
      | before |  |  | -1 | null | 1969-12-31T23:59:59.999999999 | {} | -8811069336213330980 | "a\u{85}b'\t𒍟"  |
      | update | "null" | -1 | 19837 | "$1" | null | {"two\nlines": [BYTE_ARRAY ""], " ": OFFSET_DATE_TIME 2024-12-30T00:00:00-12:00} | -8811069336213330980 | null            |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 87
    Given the settings
      | payloadLayout      | json          |
      | jsonFieldName      | payload       |
      | nullValueMode      | OMIT_AND_LIST |
      | includeBeforeImage | true          |
    And the entity "t" with the keys "Full Name", "z", "ID"
    And the entity's schema is " "
    When the source sends
      | op | snapshot transaction | snapshot ts_ms | "Full Name": BIG_INTEGER | after: BOOLEAN | 2: BIG_INTEGER | _id: BYTE_ARRAY | 10: ARRAY | z: LONG | MAXLEN: INT | ID: INT  |
      | delete |  |  | null | (absent) | (absent) | (absent) | (absent) | -1 | (absent) | 1000     |
      | insert | "tx-41" | 9007199254740991 | null | false | -780304081308860407234217720656764008729100017 | null | [{}, BIG_INTEGER null, {"say \"hi\"": OTHER "23.50<now>", _id: {}}] | -9223372036854775808 | 297704381 | 49631268 |
    And the source sends
      | op | transaction | ts_ms | "Full Name": BIG_INTEGER | after: BOOLEAN | 2: BIG_INTEGER | _id: BYTE_ARRAY | 10: ARRAY | z: LONG | MAXLEN: INT | ID: INT    |
      | insert |  |  | -1635064070430050940693020808824315908920 | (absent) | (absent) | (absent) | (absent) | -457682670092552010 | (absent) | -336677572 |
      | truncate | "0/16B3748" | 0 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)   |
      | before |  |  | 7 | false | 3030010258008907055880 | "cVzznWo=" | null | -6008311468904137641 | -1639759453 | null       |
      | truncate | "tx-41" | -1 | 7 | true | null | "" | null | -6008311468904137641 | 0 | null       |
    And the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | "Full Name": BIG_INTEGER | after: BOOLEAN | 2: BIG_INTEGER | _id: BYTE_ARRAY | 10: ARRAY | z: LONG | MAXLEN: INT | ID: INT    |
      | truncate |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)   |
      | before |  |  |  |  | null | false | 28180945599004060308782 | "A/d/Q68=" | [BIG_INTEGER 5020074650909615500106113805140504705000715021011339360, BIG_INTEGER 1000000000000000000000000, OTHER "POINT (1 2)"] | -6383770966705317009 | 894262916 | 1945941259 |
      | update |  | "007" |  |  | null | true | -1 | "Aw==" | [INT 1000, BYTE_ARRAY "R8AHHvA=", OTHER "123e4567-e89b-12d3-a456-426614174000", []] | -6383770966705317009 | 1000 | 1945941259 |
      | insert | true |  |  |  | -309803039256009400196051718010 | null | -1 | "Q8kdDF25" | [] | 9223372036854775807 | 7 | 1000       |
      | insert | true |  | "007" | -1 | -136970632006401960420080033639004568070110726730440050109936 | false | -1 | "AA==" | [BYTE -128] | 2828680753551151839 | 2147483647 | 0          |
      | delete | true |  |  |  | 1000000000000000000000000 | true | null | "AAA=" | [[[[[[[[[[LOCAL_DATE_TIME 2024-12-30T21:13:50.6]]]]]]]]]] | -5259693039248151601 | -961852108 | 135723421  |
    Then the streams match the reference encoder

  Scenario: Case 88
    Given the settings
      | nullValueMode  | sentinel |
      | nullSentinel   | null     |
      | binaryEncoding | Base64   |
    And the entity "Order Items" with the key "back\\slash"
    And the entity's schema is ""
    And the entity's pipelineBatchSize is 4
    And the key mapping
      | suffix | ".v1"              |
      | keys   | ["__op","_nulls_"] |
    When the source sends
      | op | transaction | ts_ms | "back\\slash": STRING | __op: LOCAL_TIME | after: ARRAY | _nulls_: OFFSET_DATE_TIME           |
      | before |  |  | "a\u{a0}b" | 23:59:59.999999999 | [[SHORT 26666], [OFFSET_DATE_TIME 6581-11-01T12:29:29.0-03:30], LONG 7738243281904898838] | 3787-02-14T10:15:00.000000001+05:30 |
      | insert | "null" | 1308135493936 | "a\u{a0}b" | 23:59:59.999999999 | [{"say \"hi\"": BYTE_ARRAY "AAA=", naïve: BOOLEAN false}, LOCAL_TIME 06:15:25.04, LONG -7995449331425296632] | 3787-02-14T10:15:00.000000001+05:30 |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent)                            |
      | insert |  |  | null | 12:00:00 | [LOCAL_DATE 5636-07-13] | null                                |
      | before |  |  | "\u{1b}[31ma\u{1f}b" | null | null | 7033-03-02T15:43:46.00+01:00        |
      | update | "null" | 1567030456458 | "\u{1b}[31ma\u{1f}b" | null | [INT -1874178024, BYTE 0, {"say \"hi\"": [LONG -9223372036854775808], "😀": INT -1237576896, op: [OFFSET_TIME 23:59:59.999999999-00:30]}, [[[OFFSET_DATE_TIME 0793-05-12T21:56:57.2147+14:00, LONG 5079251722319492452, LONG -7760358702634959031, INT -1922583583], FLOAT 1.4095338e-22, FLOAT 1, SHORT 0], LONG 9223372036854775807, {amount: BYTE_ARRAY "+/+/", "a,b": OTHER "{\"a\":1}İ", tenant: STRING "獑\r\n^"}, ARRAY null]] | 7033-03-02T15:43:46.00+01:00        |
    Given the entity "a\\b" with the keys "key", "name", "_op_"
    And the entity's schema is dbo
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | key: BIG_INTEGER | name: LONG | z: BYTE | "a,b": STRING | _op_: STRING | "say \"hi\"": OFFSET_DATE_TIME | "back\\slash": INT |
      | before |  |  |  |  | -1 | 0 | -1 | "\u{7f}" | "null" | 2024-12-30T01:25:21.00208+05:45 | -1037690171        |
      | update |  |  |  |  | -1 | 0 | -128 | "\t" | "null" | 1969-12-31T12:00:00Z | 45434321           |
      | before |  |  |  |  | 18446744073709551616 | -1160706239573609576 | 127 | "null" | "שלוםשלום\u{1}null::" | 3813-04-28T05:51:37.700+05:45 | -2147483648        |
      | update |  |  |  |  | 18446744073709551616 | -1160706239573609576 | (absent) | (absent) | "שלוםשלום\u{1}null::" | (absent) | (absent)           |
      | before |  |  |  |  | 18446744073709551616 | 9007199254740993 | 127 | "" | "007" | 0384-09-26T00:00:00Z | 1521344912         |
      | insert |  | "1e3" | 0 | "1e3" | 18446744073709551616 | 9007199254740993 | (absent) | (absent) | "007" | (absent) | (absent)           |
      | before |  |  |  |  | 623109434000895098256200913037 | -1 | 127 | null | null | null | null               |
      | update | true |  |  |  | 623109434000895098256200913037 | -1 | null | "\"\"/깒" | null | 6606-08-08T12:00:00+14:00 | 510366704          |
    Then the streams match the reference encoder

  Scenario: Case 89
    Given the settings
      | streamKeyPrefix    | cdc    |
      | payloadLayout      | Json   |
      | jsonFieldName      | data   |
      | binaryEncoding     | base64 |
      | includeBeforeImage | true   |
      | trimApproximate    | false  |
    And the server requires the password "p@ss:/?# \"é"
    And the connection setting username is ""
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "orders" with the key "ID"
    And the entity's schema is "$0"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a\|b": BYTE | op: ARRAY | ID: INT | payload: FLOAT | _keys: INT |
      | before |  |  |  |  |  | 6 | [OFFSET_TIME 23:59:59.999999999-08:00, DOUBLE 1.7976931348623157E308, BYTE 106, BYTE 0] | -1746595609 | NaN | (absent)   |
      | update |  | "1e3" | 1281616810366 |  |  | 92 | [INT -535714563] | -1746595609 | 1 | (absent)   |
      | insert |  |  |  |  |  | 0 | [LOCAL_DATE 9156-10-11, OFFSET_DATE_TIME 1598-05-03T16:44:46.068554268+14:00, BOOLEAN true, {"say \"hi\"": OFFSET_TIME 02:45:08.570088-08:00}] | -1 | 4295696600000000.0 | (absent)   |
      | before |  |  |  |  |  | -128 | [[FLOAT 7.6714806e21, SHORT -19014], ARRAY null, [{"a\|b": FLOAT 1}, OFFSET_DATE_TIME 1308-08-25T00:50:03.09264+00:00, BYTE_ARRAY "q83v", OFFSET_DATE_TIME 1582-10-10T16:42:16.30600097+05:30]] | 1000 | -Infinity | (absent)   |
      | update |  |  |  |  |  | 0 | [BIG_INTEGER -1] | 1000 | -0.0 | (absent)   |
      | insert | true |  |  | "0/16B3748" | 1518689383746 | -118 | [OFFSET_DATE_TIME 1582-10-10T18:48:01.93061007+00:00, BIG_INTEGER 3204741104594014140003000830008990910700860290958569876, LOCAL_TIME 08:11:14.6006, BIG_DECIMAL null] | null | 3.4028235e38 | 1          |
      | insert |  |  |  | "9007199254740993" | 1123460994077 | 53 | [BIG_INTEGER -196708007774960002613108337907532190656009756020233010] | 0 | -731042400000000.0 | (absent)   |
      | before |  |  |  |  |  | 0 | [OTHER "名前", BYTE_ARRAY "UT3bN8oejw=="] | 0 | -152119.77 | (absent)   |
      | update | true | "0/16B3748" |  |  |  | 0 | [OTHER "名前", BYTE_ARRAY "UT3bN8oejw=="] | 0 | -152119.77 | (absent)   |
    Given the entity "{x}" with the key "Full Name"
    And the entity's schema is shop
    And the entity's streamKey is "{entity}"
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "two\nlines": ARRAY | z: LOCAL_TIME | "Full Name": STRING | "back\\slash": ARRAY | amount: BYTE_ARRAY |
      | before |  |  |  |  |  | null | 11:09:46.0 | "שלוםNULLؖ" | [] | "bGm7"             |
      | update |  | "1e3" | 0 |  |  | null | 10:15:00.000000001 | "שלוםNULLؖ" | [] | null               |
      | before |  |  |  |  |  | null | 10:15:00 | "," | [[FLOAT 2.4371844e35, LOCAL_TIME 21:43:27.34060606, BIG_DECIMAL 0.9528300505, {amount: {"": OFFSET_DATE_TIME 9999-12-31T03:15:14.0-08:00, "a,b": LONG 4840216363251445256, tenant: OTHER "POINT (1 2)"}, "a.b": [OTHER "007", INT 1101386511, LONG 9223372036854775807], "😀": DOUBLE -5.301311986373518e-41}], {}, FLOAT 0.1] | "AA=="             |
      | update |  |  |  | "tx-41" | 1238621204213 | null | 10:15:00 | "," | [[FLOAT 2.4371844e35, LOCAL_TIME 21:43:27.34060606, BIG_DECIMAL 0.9528300505, {amount: {"": OFFSET_DATE_TIME 9999-12-31T03:15:14.0-08:00, "a,b": LONG 4840216363251445256, tenant: OTHER "POINT (1 2)"}, "a.b": [OTHER "007", INT 1101386511, LONG 9223372036854775807], "😀": DOUBLE -5.301311986373518e-41}], {}, FLOAT 0.1] | "AA=="             |
      | truncate |  | "9007199254740993" |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent)           |
      | insert | true |  |  | "0/16B3748" | 9007199254740991 | (absent) | (absent) | "ဈ\u{7f}\u{7f}007::" | (absent) | (absent)           |
      | before |  |  |  |  |  | [[FLOAT null], {}, BYTE_ARRAY "+/+/"] | 23:59:59.999999999 | "𙻛" | [FLOAT 3.4028235e38, OFFSET_DATE_TIME 0099-12-31T23:59:59.999999999-08:00, INT 1570079751, {"a,b": BIG_DECIMAL 7E+3, " padded ": DOUBLE 3.663361361803384e-287, _ops: BYTE_ARRAY "AA=="}] | "zB1v9MMyDw=="     |
      | update | true | "9007199254740993" | 1368265444351 |  |  | (absent) | (absent) | "𙻛" | (absent) | (absent)           |
    Given the entity "orders" with the key "ID"
    And the entity's schema is "$0"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a\|b": BYTE | op: ARRAY | ID: INT | payload: FLOAT |
      | before |  |  |  |  | 106 | [] | -600309286 | 3.4028235e38   |
      | update |  |  |  |  | -29 | [BYTE -1, LOCAL_DATE_TIME 2024-12-30T02:15:15.1, BYTE 127, LOCAL_DATE_TIME 7859-09-04T06:21:39.403301913] | -600309286 | 3.4028235e38   |
      | insert | "tx-41" | 1526090679139 |  |  | -128 | [LONG 9038595375026873769, BYTE_ARRAY "/w==", OFFSET_TIME 02:57:12.09Z, LONG 10000000] | 516915274 | -4.250287e31   |
      | before |  |  |  |  | 100 | [INT -1661401665, OTHER "123e4567-e89b-12d3-a456-426614174000", BYTE null, OFFSET_TIME 09:12:16.080181007+00:00] | 1 | NaN            |
      | insert |  |  | "9007199254740993" | 1937374450940 | -74 | [] | 1 | 6.3230775e-11  |
    Given the entity "{x}" with the key "Full Name"
    And the entity's schema is shop
    And the entity's streamKey is "{entity}"
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | "two\nlines": ARRAY | z: LOCAL_TIME | "Full Name": STRING | "back\\slash": ARRAY | amount: BYTE_ARRAY |
      | truncate | true |  | "1e3" |  | (absent) | (absent) | (absent) | (absent) | (absent)           |
      | before |  |  |  |  | [FLOAT NaN, {key: OFFSET_DATE_TIME 1969-12-31T02:15:15.1-12:00, "😀": {"a,b": BYTE -40, _ops: {z: BYTE -1, _ops: BOOLEAN false}, name: OTHER "a"}}] | 04:40:06.60 | "뇟 " | [OFFSET_DATE_TIME 3859-03-27T02:15:15.1+05:45, BYTE 74, LOCAL_TIME 00:00:00, [LOCAL_TIME 00:00:00, LOCAL_DATE_TIME null]] | "AAA="             |
      | insert |  | "tx-41" |  |  | [[[[], BYTE_ARRAY "Ceo=", OFFSET_TIME 02:24:27.04080Z], [LOCAL_TIME 16:58:40.0, BOOLEAN true, [LONG 309588220780751317]], [], [BIG_DECIMAL 0E-15, BOOLEAN true]], [{" padded ": [OTHER ",a\u{feff}b", LOCAL_DATE_TIME 8693-01-25T12:00:00]}]] | 18:47:41.00311 | "뇟 " | [BIG_INTEGER 7, INT 816955906, BIG_INTEGER 1000000000000000000000000, [[BOOLEAN true, LOCAL_DATE_TIME 0483-03-13T04:15:55, BYTE 0, LOCAL_DATE 9814-10-16]]] | "jQk="             |
      | truncate | true |  | "tx-41" | 1 | (absent) | (absent) | (absent) | (absent) | (absent)           |
    Then the streams match the reference encoder

  Scenario: Case 90
    Given the settings
      | nullSentinel       | "<nil>" |
      | binaryEncoding     | Base64  |
      | includeBeforeImage | true    |
      | pipelineBatchSize  | 5       |
      | trimStrategy       | MAXLEN  |
      | trimMaxLen         | 1000    |
    And the entity "%s" with the key "__proto__"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __proto__: INT | _op_: MAP                                                    |
      | before |  |  |  |  |  | 568867950 | {" padded ": [BOOLEAN false, BOOLEAN true, FLOAT Infinity]}  |
      | update | true | "1e3" | 1170727307326 | "a \"b\" \\ü" | 1229263543356 | 568867950 | {MAXLEN: [FLOAT 1.0E7, MAP null, DOUBLE 0.1], a: LOCAL_DATE 5092-04-09, "": OFFSET_TIME 08:27:50.503300143Z} |
      | insert |  | "null" | 1 | "9007199254740993" | 9007199254740991 | -604989755 | (absent)                                                     |
      | delete |  | "a \"b\" \\ü" | -1 |  |  | 1 | (absent)                                                     |
      | truncate |  | "null" |  |  |  | (absent) | (absent)                                                     |
      | delete | true |  |  |  |  | null | {2: BIG_DECIMAL -0.00000456600211, null: DOUBLE 4.9E-324}    |
      | before |  |  |  |  |  | 73167498 | {"back\\slash": BYTE -12}                                    |
      | update | true |  |  | "9007199254740993" |  | 73167498 | {z: {"two\nlines": [{" ": BYTE -25}, BYTE_ARRAY "q83v"], 名前: BYTE_ARRAY "b5olzMyWIA=="}, 名前: {"Full Name": [], " ": OFFSET_TIME 02:15:15.1+01:00}, "*": INT -434923795} |
    Given the entity "customers" with the key "Full Name"
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op | snapshot | transaction | ts_ms | 2: LOCAL_DATE_TIME | "Full Name": INT | 10: BYTE | "a\|b": MAP                                                  |
      | before |  |  |  | 9372-09-13T12:00:00 | 1000 | -128 | {}                                                           |
      | insert | true | "a \"b\" \\ü" | 1492402879407 | 0001-01-01T02:32:54.4760931 | 1000 | 84 | {_Op: LOCAL_DATE_TIME 1970-01-01T02:15:15.1, ID: OTHER "", "back\\slash": BOOLEAN true} |
    Given the entity "%s" with the key "__proto__"
    When the source sends
      | op | snapshot | transaction | __proto__: INT | _op_: MAP                                                    |
      | before |  |  | null | null                                                         |
      | insert | true |  | null | {"😀": BYTE 0}                                                |
      | insert |  | "007" | 1 | {"a\|b": [OFFSET_DATE_TIME 4006-10-22T11:30:55-03:30]}       |
      | insert |  |  | 1535097056 | (absent)                                                     |
      | insert |  |  | -1050032098 | (absent)                                                     |
      | before |  |  | 103223510 | {}                                                           |
      | update | true |  | 103223510 | {payload: [STRING "😀", [[LOCAL_DATE_TIME 9999-12-31T11:57:17], OTHER "POINT (1 2)"], LOCAL_TIME 02:15:15.1], naïve: {_op: BIG_INTEGER -591564433732023009030241029183, amount: OTHER "\t", _ops: [{"a:b": DOUBLE null, " ": LOCAL_DATE 6412-01-25}, [], BIG_INTEGER 7]}} |
    Given the connection is cut before XADD 3
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __proto__: INT | _op_: MAP                                                    |
      | before |  |  |  |  | -713276670 | {key: {payload: {}, _Op: LOCAL_DATE 0001-01-01}, " ": FLOAT 8.7318195e-18} |
      | update |  |  |  |  | -713276670 | {MAXLEN: FLOAT -4.7460662e-18, after: {_op: []}}             |
      | delete | "007" | 1315688156477 | "tx-41" | 1411500932090 | 1000 | (absent)                                                     |
      | before |  |  |  |  | -2147483648 | {ID: BIG_DECIMAL 0E-15, "😀": [], amount: BIG_DECIMAL 0.0000001} |
      | update | "tx-41" |  |  |  | -2147483648 | {__op: OTHER "\u{1b}[31méq", 10: [BYTE_ARRAY "ff2l"], "back\\slash": [{" ": BYTE_ARRAY "WNzEnMW2Q5o9ZIAZ4PS+8ipVris9gdZmbI2fGiHogPB07qTNTwsXplMjwzUxJhBsb+OLvbGDldf8o6uwJ8AcieTjznAFFrTQis83AvDNDxAga52jSozX/3BAcvqoDq9XIFEviBFW9sXslJOnptNH", "two\nlines": {"": SHORT 4749, _Op: SHORT 11903, op: LONG 9223372036854775807}}, LOCAL_TIME 10:15:00, {id: BOOLEAN true}, SHORT -21270]} |
      | before |  |  |  |  | 7 | {"Full Name": SHORT -17571, ID: FLOAT Infinity, _op: LOCAL_DATE_TIME 7069-03-07T12:00:00} |
      | truncate | "a \"b\" \\ü" | 1908360616524 |  |  | 7 | {}                                                           |
      | before |  |  |  |  | 1845041811 | {" ": BYTE_ARRAY null, _nulls: {2: SHORT 0, z: {}}, name: DOUBLE 0.1} |
      | update |  |  | "9007199254740993" |  | 1845041811 | {10: BOOLEAN true, "😀": FLOAT 1, __op: BOOLEAN false}        |
    Then the streams match the reference encoder

  Scenario: Case 91
    Given the settings
      | trimStrategy | MAXLEN     |
      | trimMaxLen   | 2147483647 |
    And the entity "naïve" with the keys "say \"hi\"", "_op_", "naïve"
    When the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | "say \"hi\"": STRING | _op_: BIG_INTEGER                           | naïve: INT  |
      | delete   |          | "tx-41"     | 1598820577218 |                      |                | "a\u{85}b"           | -407580058572515704830669847506638406163003 | 606306543   |
      | truncate | true     | "007"       |               |                      |                | (absent)             | (absent)                                    | (absent)    |
      | insert   |          |             |               | "null"               | 1071950295509  | null                 | 36156069804064807006                        | 880523919   |
      | insert   |          |             |               | "007"                | 1453928419377  | ""                   | -1500043105920056000                        | -148649474  |
      | delete   | true     |             |               |                      |                | "1.0E70\|\|"         | 18446744073709551616                        | -1199600922 |
      | insert   |          |             |               |                      |                | ":0{entity}\u{8}"    | 18446744073709551616                        | 2133451483  |
    Given the entity "$1" with the keys " padded ", "_Op", "a|b"
    And XADD 2 is answered with the error "NOPERM this user has no permissions to run the 'xadd' command"
    When the source inserts
      | transaction        | snapshot transaction | snapshot ts_ms | " padded ": LOCAL_TIME | _Op: STRING      | "a\|b": BOOLEAN |
      | "9007199254740993" | "a \"b\" \\ü"        |                | null                   | "\tnulla\u{85}b" | false           |
      |                    | "0/16B3748"          | -1             | 12:46:12.300           | "(absent)"       | false           |
    Then the write fails
    Given the entity "naïve" with the keys "say \"hi\"", "_op_", "naïve"
    When the source sends
      | op       | snapshot transaction | snapshot ts_ms   | "say \"hi\"": STRING | _op_: BIG_INTEGER         | naïve: INT |
      | delete   | "tx-41"              | 1093910556361    | "I\u{8}ZéNULL"       | -1                        | 7          |
      | insert   |                      |                  | null                 | 1000000000000000000000000 | null       |
      | truncate | "0/16B3748"          | 9007199254740991 | (absent)             | (absent)                  | (absent)   |
      | delete   |                      |                  | "\\u0041"            | 18446744073709551616      | null       |
    Given the entity "$1" with the keys " padded ", "_Op", "a|b"
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | " padded ": LOCAL_TIME | _Op: STRING       | "a\|b": BOOLEAN |
      | delete |          |             |               | "1e3"                | 1751731061788  | 23:59:59.999999999     | "$1\u{8}10:15:00" | false           |
      | insert |          |             |               |                      |                | 11:34:49.0011447       | "\t鉢"             | null            |
      | before |          |             |               |                      |                | 10:15:00               | "6::\"1.0E7"      | null            |
      | insert |          |             |               |                      |                | 10:15:00               | "6::\"1.0E7"      | null            |
      | before |          |             |               |                      |                | 01:46:55.68731900      | "{}"              | false           |
      | update | true     |             |               |                      |                | 01:46:55.68731900      | "{}"              | false           |
      | before |          |             |               |                      |                | 06:35:41               | "筭N\\$1"          | false           |
      | update |          | "tx-41"     | 1048024715762 |                      |                | 06:35:41               | "筭N\\$1"          | false           |
      | insert |          |             |               |                      |                | 23:59:59.999999999     | "\""              | null            |
    Then the streams match the reference encoder

  Scenario: Case 92
    Given the settings
      | includeBeforeImage | true     |
      | trimMaxLen         | -1       |
      | payloadLayout      | FLAT     |
      | nullValueMode      | SENTINEL |
      | nullSentinel       | ""       |
    And the connection setting databaseName is "5"
    And the server requires the password "s3cret"
    And the connection setting username is ""
    And the connection setting password is "s3cret"
    And the entity "{x}" with the keys "a,b", "say \"hi\"", "naïve"
    And the entity's schema is shop
    And the key mapping
      | prefix | ADR |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a,b": STRING | "say \"hi\"": BIG_INTEGER | _Op: ARRAY | naïve: BIG_INTEGER                      |
      | insert | true | "007" | 1424325580878 |  |  | "𖉤名前שלוםc\u{8}" | 7 | (absent) | 1000000000000000000000000               |
      | before |  |  |  |  |  | null | 1000000000000000000000000 | [[[[[[[[[[[[[[[[[[[LONG 9007199254740993]]]]]]]]]]]]]]]]]]] | -30340624382070348057009010606164087844 |
      | update | true |  |  | "a \"b\" \\ü" | 1472836322627 | null | 1000000000000000000000000 | (absent) | -30340624382070348057009010606164087844 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 93
    Given the settings
      | streamKeyPrefix     | cdc  |
      | metadataFieldPrefix | "m " |
      | includeBeforeImage  | true |
    And replies arrive one byte at a time
    And the entity "say \"hi\"" with the key "_id"
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op       | snapshot | transaction        | snapshot transaction | name: LONG           | _id: STRING | data: FLOAT   | 2: LOCAL_DATE | 10: BOOLEAN |
      | truncate |          | "9007199254740993" | "1e3"                | (absent)             | (absent)    | (absent)      | (absent)      | (absent)    |
      | before   |          |                    |                      | -8627318198173302677 | null        | 6.6863804e-30 | 7194-09-27    | true        |
      | update   | true     |                    |                      | -9223372036854775808 | null        | 1.0E7         | 5052-11-05    | false       |
      | delete   |          |                    |                      | 9223372036854775807  | null        | -1.5573548e32 | 1829-10-27    | true        |
      | delete   |          |                    |                      | -2101046628136845047 | null        | null          | 8711-05-16    | false       |
    Given the entity "a\\b" with the keys "data", "名前"
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 0
    And the key mapping
      | prefix    | "ü:" |
      | separator | "\\" |
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | data: LONG | "a:b": MAP | 名前: BIG_INTEGER | "*": ARRAY | ID: FLOAT    |
      | insert |  |  | "a \"b\" \\ü" | 10000000 | {" ": LOCAL_DATE 8523-01-09, "two\nlines": OFFSET_DATE_TIME 1832-04-07T12:00:00Z, "": OTHER "a\u{a0}b+OK\r\na\u{2028}bé{}"} | 60020050419821305 | [[SHORT 16946, SHORT 21239, STRING ""], LOCAL_TIME 10:15:00, STRING null, BYTE_ARRAY "Ng=="] | NaN          |
      | insert |  |  |  | -8146357312073261014 | null | 64090010487080234007178543973 | [LONG -1, {}, BIG_DECIMAL -0.00, BIG_DECIMAL 9436390510155.980601367006925486] | null         |
      | delete |  |  |  | 10000000 | {} | -9350793973000408 | [INT -1, {__proto__: [BYTE_ARRAY ""]}, [], FLOAT -Infinity] | -1.872709e34 |
      | delete | "tx-41" | 9007199254740991 |  | 5527112187048407896 | {tenant: [BYTE_ARRAY "zyyNPQg=", LOCAL_DATE null, [INT null, OTHER "é", OFFSET_TIME 12:00:00+01:00]]} | 0 | [BIG_DECIMAL 7000, LOCAL_TIME 21:13:33.9, FLOAT null, FLOAT null] | NaN          |
    Given the entity "say \"hi\"" with the key "_id"
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | name: LONG           | _id: STRING | data: FLOAT  | 2: LOCAL_DATE | 10: BOOLEAN |
      | insert |          | "9007199254740993" | 1421083302930 |                      | -1                   | "true"      | null         | 1969-12-31    | false       |
      | delete | true     | "null"             |               |                      | (absent)             | null        | (absent)     | (absent)      | (absent)    |
      | insert | true     |                    |               | "null"               | 6602130141843497322  | "1.0E7"     | 2.938444e-16 | null          | false       |
      | insert |          |                    |               |                      | 0                    | ""          | 0.1          | 1582-10-10    | false       |
      | insert |          | "1e3"              |               | "0/16B3748"          | -3088785099158316278 | "*"         | 7.726888e37  | 9338-04-25    | false       |
    Then the streams match the reference encoder

  Scenario: Case 94
    Given the settings
      | streamKeyTemplate     | "{tenant}/{collection}" |
      | jsonFieldName         | "the \"body\""          |
      | nullValueMode         | SENTINEL                |
      | nullSentinel          | "∅"                     |
      | sourceChangeRetention | 7                       |
    And the connection setting databaseName is "8"
    And the entity "a.b" with the key "Full Name"
    And the entity's schema is "$0"
    And the entity's streamKey is "{entity}"
    When the source sends
      | op       | snapshot | transaction | ts_ms | snapshot transaction | "Full Name": INT | _id: OTHER |
      | delete   |          |             |       |                      | 1                | "/"        |
      | update   |          |             |       | "9007199254740993"   | 250944543        | "42"       |
      | delete   | true     |             |       |                      | null             | "\u{0}"    |
      | delete   |          |             |       |                      | -1523105953      | "ß::𑿦"     |
      | delete   |          | "1e3"       |       |                      | 1000             | "42"       |
      | truncate |          | "null"      | 1     |                      | (absent)         | (absent)   |
    Given the entity "{x}" with the key "名前"
    When the source inserts
      | snapshot | transaction | ts_ms | snapshot transaction | 名前: LONG            | 2: LOCAL_TIME | _keys: INT |
      | true     | "1e3"       | 0     | "a \"b\" \\ü"        | 8425884062261724243 | 00:00:00      | 1          |
    Then the write fails
    When the source sends
      | op     | transaction   | ts_ms         | snapshot transaction | snapshot ts_ms | 名前: LONG             | 2: LOCAL_TIME    |
      | insert | "a \"b\" \\ü" | 1318155188601 |                      |                | -1                   | 02:15:15.1       |
      | insert | "tx-41"       | 1210452414134 |                      |                | 10000000             | (absent)         |
      | insert |               |               |                      |                | null                 | 11:19:46.5       |
      | insert |               |               | "9007199254740993"   |                | -5375051333742431410 | 06:10:48.1055004 |
      | before |               |               |                      |                | -1                   | 00:00:00         |
      | insert | "null"        |               |                      |                | -1                   | 02:15:15.1       |
      | delete |               |               | "a \"b\" \\ü"        | 1643813257982  | 10000000             | 17:00:30.24      |
    Then the streams match the reference encoder

  Scenario: Case 95
    Given the settings
      | jsonFieldName             | payload |
      | nullSentinel              | "∅"     |
      | binaryEncoding            | Base64  |
      | emitMarkerEvents          | true    |
      | trimStrategy              | MINID   |
      | trimMinIdRetentionSeconds | 86400   |
    And the entity "Order Items" with the keys "_ops", "before"
    And the entity's schema is shop
    And the entity's streamKey is "{a}:ü\n"
    And the entity's pipelineBatchSize is 1
    And the key mapping
      | prefix | ADR |
      | suffix | END |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | _ops: BIG_INTEGER | "a,b": LOCAL_DATE_TIME | before: LONG | "say \"hi\"": LONG   |
      | before |  |  |  |  | -88084900493259409 | 2024-02-29T02:07:39 | 755428585945908756 | 498490669672560949   |
      | update |  | "null" | 1693701951690 |  | -88084900493259409 | 0001-01-01T09:56:16.3120238 | 755428585945908756 | 0                    |
      | before |  |  |  |  | 0 | 4900-03-27T23:23:37.030105 | -4607575082801944985 | 1392864410615411772  |
      | update |  | "0/16B3748" | 1182614756520 |  | 0 | null | -4607575082801944985 | 9007199254740993     |
      | before |  |  |  |  | -1524550450767070670774369990100065000023 | 2024-02-29T02:15:15.1 | -509581430086573665 | 10000000             |
      | update |  | "tx-41" | -1 | "null" | -1524550450767070670774369990100065000023 | (absent) | -509581430086573665 | (absent)             |
      | before |  |  |  |  | -1 | 9999-12-31T01:31:20.10160440 | 7645369088197082122 | 8196103958397027640  |
      | truncate | true |  |  |  | -1 | 1970-01-01T19:48:38.01086080 | 7645369088197082122 | -7713917557250080498 |
      | insert |  |  |  |  | 1000000000000000000000000 | 2522-08-27T10:15:00.000000001 | -8665796176407549025 | -9223372036854775808 |
      | insert | true | "9007199254740993" | 1378200146076 |  | 0 | 2024-02-29T10:15:00 | 4294967296 | 9007199254740993     |
    Given the entity "t" with the key "back\\slash"
    When the server closes the idle connections
    And the source inserts
      | transaction   | ts_ms         | id: LOCAL_TIME     | _op_: ARRAY                                                  | "back\\slash": LOCAL_DATE |
      |               |               | 23:36:54.360128    | [LOCAL_TIME 07:07:24.323680304, BIG_DECIMAL 7000.00, LOCAL_TIME 11:19:31.8024] | 0558-06-10                |
      | "a \"b\" \\ü" | 1811526659034 | 10:15:00.000000001 | null                                                         | 0099-12-31                |
    And the source sends
      | op     | "back\\slash": LOCAL_DATE |
      | delete | 2024-12-30                |
    Then the streams match the reference encoder

  Scenario: Case 96
    Given the settings
      | payloadLayout       | Json           |
      | jsonFieldName       | "the \"body\"" |
      | metadataFieldPrefix | ""             |
      | nullValueMode       | SENTINEL       |
      | nullSentinel        | " "            |
      | includeBeforeImage  | true           |
      | trimStrategy        | MAXLEN         |
      | trimMaxLen          | 2147483647     |
    And the entity "naïve" with the keys "say \"hi\"", "a.b"
    And the entity's schema is dbo
    And the entity's streamKey is " own key "
    And the entity's pipelineBatchSize is 4
    And the key mapping
      | suffix | ".v1" |
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | "say \"hi\"": LONG | "a.b": INT | "two\nlines": LOCAL_DATE | null: OFFSET_DATE_TIME | op: ARRAY | ts_ms: INT |
      | delete |  |  |  | -5314944621398320927 | -1 | 0099-12-31 | 8194-09-19T10:15:00.000000001-00:30 | [OFFSET_DATE_TIME 9999-12-31T00:00:00-03:30, {before: LOCAL_DATE_TIME 1967-09-25T11:01:21.0, op: BYTE_ARRAY "bnVsbA=="}] | (absent)   |
      | delete | "1e3" | 1812207213709 |  | -225326302045011837 | 1000 | (absent) | (absent) | (absent) | (absent)   |
      | delete |  |  | "1e3" | 5076098773344349011 | 1 | 3108-05-03 | 9999-12-31T10:15:00-00:30 | [LOCAL_DATE null, LONG 9007199254740993, SHORT -17319] | (absent)   |
      | delete |  |  |  | null | -467251133 | 9802-12-26 | 7252-12-11T09:00:05.628+05:30 | [OTHER "0,𛺹Ĥa\u{85}b"] | 1          |
      | insert |  |  |  | -3103374604397845730 | -1078589550 | 1582-10-10 | 3093-09-09T10:15:00Z | [BIG_DECIMAL 48.08362506E+24, BYTE 117] | (absent)   |
    Then the streams match the reference encoder

  Scenario: Case 97
    Given the settings
      | payloadLayout      | FLAT  |
      | nullSentinel       | "\\N" |
      | includeBeforeImage | true  |
      | pipelineBatchSize  | 1     |
      | trimStrategy       | NONE  |
    And the connection setting databaseName is "12"
    And the entity "say \"hi\"" with the key "2"
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op     | transaction | snapshot transaction | 2: BIG_INTEGER                              |
      | insert | "0/16B3748" | "1e3"                | -703113630370046047090040300510810200175371 |
      | before |             |                      | 38103009060965443996009670                  |
      | update |             |                      | 38103009060965443996009670                  |
      | insert |             |                      | -696876524418332264                         |
    Given the entity "{x}" with the key "__op"
    And the connection is cut after XADD 1
    When the source sends
      | op | snapshot | transaction | ts_ms | "Full Name": ARRAY | __op: BIG_INTEGER | 2: INT | key: OFFSET_TIME        |
      | insert |  | "0/16B3748" |  | [] | 1000000000000000000000000 | null | 00:00:00Z               |
      | delete |  |  |  | null | 0 | 0 | null                    |
      | delete |  |  |  | (absent) | -50870040000572303428853030 | (absent) | (absent)                |
      | insert | true |  |  | [] | 1000000000000000000000000 | 1 | 10:53:02.10572075+05:45 |
      | before |  |  |  | [INT 1052673567, INT 1, [{}, SHORT 9161, [LOCAL_TIME 13:16:10, [OFFSET_TIME 06:00:43.5+14:00, LOCAL_TIME 12:00:00, INT 1878106971], BYTE_ARRAY "bnVsbA=="]]] | 69 | 1548484105 | 10:15:00-00:30          |
      | update |  |  |  | [OTHER "", STRING "Ä\\u0041true'NaN", {"two\nlines": {"a.b": SHORT -3692}}] | 69 | 937742364 | 02:15:15.1-12:00        |
      | delete | true | "tx-41" | 1 | [] | 4099890500901090300225676300900094091 | 1018507870 | 02:15:15.1Z             |
    Given the entity "say \"hi\"" with the key "2"
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | 2: BIG_INTEGER                 |
      | truncate |          |             |               | "007"                | 1435426739795  | (absent)                       |
      | before   |          |             |               |                      |                | -26031072379747813703          |
      | update   |          |             |               |                      |                | -26031072379747813703          |
      | before   |          |             |               |                      |                | -70498000686100710080600303079 |
      | insert   | true     | "null"      | 1384222720421 |                      |                | -70498000686100710080600303079 |
      | insert   |          | "null"      | 0             |                      |                | 18446744073709551616           |
    And the source sends
      | op     | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | 2: BIG_INTEGER            |
      | insert | "null"      | 1814033867332 |                      |                | 7                         |
      | before |             |               |                      |                | 0                         |
      | update |             |               |                      |                | 0                         |
      | delete | "007"       | 1578657222311 |                      |                | 0                         |
      | insert |             |               | "a \"b\" \\ü"        | 1943457634560  | 18446744073709551616      |
      | before |             |               |                      |                | 7                         |
      | update | "tx-41"     | 1353442220242 |                      |                | 7                         |
      | before |             |               |                      |                | 1000000000000000000000000 |
      | update |             |               |                      |                | 1000000000000000000000000 |
    Then the streams match the reference encoder

  Scenario: Case 98
    Given the settings
      | streamKeyTemplate         | " "        |
      | payloadLayout             | flat       |
      | nullSentinel              | " "        |
      | includeBeforeImage        | true       |
      | trimApproximate           | true       |
      | pipelineBatchSize         | 2147483647 |
      | trimStrategy              | minid      |
      | trimMinIdRetentionSeconds | 3600       |
    And the entity "Order Items" with the keys "key", "after"
    And the entity's streamKey is ""
    And the key mapping
      | prefix | "ü:" |
    When the source sends
      | op | transaction | ts_ms | key: LONG | after: STRING | 10: MAP | "Full Name": BIG_DECIMAL | __proto__: BYTE | "*": LONG | _id: MAP                                                     |
      | before |  |  | 4294967296 | "\u{0}" | {"a\|b": {"a\|b": LONG -8445621629048043150, before: [LOCAL_DATE 0099-12-31, BYTE_ARRAY null]}, "": BIG_DECIMAL null, id: LOCAL_DATE_TIME 1564-10-21T07:52:09.991879} | 0E-15 | 0 | 2981356710893066328 | {}                                                           |
      | update | "0/16B3748" | 1743009351759 | 4294967296 | "\u{0}" | {z: BYTE_ARRAY "AxCGpW7xv7U=", __proto__: STRING "<now>שלוםAda\u{0}т", before: DOUBLE 0} | 0E+3 | -128 | 10000000 | {__proto__: [], "a.b": LOCAL_DATE_TIME 5069-07-22T01:35:16.71, "back\\slash": INT -11544670} |
    Given the entity "a.b" with the key "__op"
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __op: BIG_INTEGER | _op_: BIG_INTEGER | amount: LONG | id: ARRAY | before: BYTE |
      | delete | true |  |  | "0/16B3748" |  | -1 | 3667060040442520800600730643399739007640060140033 | -2254647763162562631 | [BYTE_ARRAY "AA==", OFFSET_DATE_TIME 2024-12-30T20:45:00.552604+05:45] | 127          |
      | delete |  | "tx-41" | 1229068738363 | "9007199254740993" | 1255273493499 | null | null | -4477584301167695138 | [[[OFFSET_DATE_TIME 7830-07-05T10:15:00+14:00, BIG_INTEGER 1000000000000000000000000, [OTHER ""]], BIG_INTEGER null, [OFFSET_TIME 10:15:00-08:00, BIG_DECIMAL -1.9471600017004200607, {" ": BOOLEAN null, op: SHORT 12005, _Op: BIG_DECIMAL 7000.00}]], LOCAL_TIME 12:00:00, LOCAL_DATE_TIME 2024-12-30T06:22:39.89] | 0            |
    Given the entity "a::b" with the keys "_ops", "z", "_Op"
    And the entity's schema is dbo
    And the key mapping
      | suffix | ".v1"                    |
      | keys   | ["_ops","z","_Op","a:b"] |
    When the source inserts
      | data: DOUBLE            | _ops: STRING | " padded ": LOCAL_DATE | z: LONG             | _Op: BIG_INTEGER | "a:b": OFFSET_DATE_TIME         |
      | -8.286041922473638e-196 | ""           | 1582-10-10             | 9223372036854775807 | 7                | 0099-12-31T01:57:18.99090-00:30 |
    Given the entity "a.b" with the key "__op"
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op | snapshot | transaction | snapshot transaction | __op: BIG_INTEGER | _op_: BIG_INTEGER | amount: LONG | id: ARRAY | before: BYTE |
      | before |  |  |  | -80200002074090203220717338517000012065080586465 | -1 | -7997540929578693178 | null | -1           |
      | insert |  |  | "0/16B3748" | -80200002074090203220717338517000012065080586465 | 0 | -1 | [[[[[[[[[[DOUBLE 4.9E-324]]]]]]]]]] | 4            |
      | truncate | true |  |  | (absent) | (absent) | (absent) | (absent) | (absent)     |
      | insert |  | "null" | "0/16B3748" | -686159670790804086190082700280177005606 | 0 | 6223028634436904428 | [LOCAL_TIME 22:20:42.088, {"": LOCAL_TIME 12:30:11.205619635}] | -71          |
      | before |  |  |  | -509100012736580551 | 1000000000000000000000000 | -7510761475025135287 | [BOOLEAN false, STRING "$1", BYTE_ARRAY "0Kof5Z5kqjxV/cF1SxqPUBOrWd4RkeySiJoGUtpOrxw3dr55qBAMFdgFt/3Zx3TGmzigHGpfa8kRKId9QEx4grd2HpIiiM09rxcvR8s=", BYTE 60] | null         |
      | update |  |  |  | -509100012736580551 | 7200039069700272704685871006676 | 10000000 | null | -25          |
      | insert |  |  |  | 823590224984903700074724900620007286079010496 | -1 | -1 | [BOOLEAN false] | 127          |
      | before |  |  |  | -82483052623558020962887790620090700248005072000404572595 | 0 | 9007199254740993 | [OFFSET_TIME 10:15:00.000000001-08:00, BYTE null, OFFSET_TIME 12:43:51.27017-08:00, {"a,b": LOCAL_TIME null}] | -79          |
      | update |  |  |  | -82483052623558020962887790620090700248005072000404572595 | -40732091380103470906419633546009053900257590047106716354 | -1526115683111729217 | [[BOOLEAN false, INT 2147483647, {10: BIG_DECIMAL null, " ": [SHORT -18549, FLOAT 16777216, BYTE -128, BYTE_ARRAY null], __proto__: OTHER "123e4567-e89b-12d3-a456-426614174000"}, [BYTE_ARRAY "Kt8="]], BYTE -1] | 127          |
    Then the streams match the reference encoder

  Scenario: Case 99
    Given the settings
      | payloadLayout             | FLAT          |
      | nullValueMode             | OMIT_AND_LIST |
      | includeBeforeImage        | true          |
      | trimApproximate           | false         |
      | trimMinIdRetentionSeconds | 0             |
    And the entity "%s" with the key "10"
    And the entity's streamKey is "{a}:ü\n"
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op       | transaction | ts_ms | snapshot transaction | snapshot ts_ms | amount: BOOLEAN | 10: BIG_INTEGER                                   |
      | truncate |             |       | "0/16B3748"          |                | (absent)        | (absent)                                          |
      | before   |             |       |                      |                | true            | -86536024051005                                   |
      | update   | "1e3"       | 0     |                      |                | true            | -86536024051005                                   |
      | before   |             |       |                      |                | false           | -1                                                |
      | update   |             |       | "null"               | 1205174182352  | false           | -1                                                |
      | delete   |             |       |                      |                | false           | 1000000000000000000000000                         |
      | insert   |             |       |                      |                | false           | -309522097676006088329244830094804120             |
      | before   |             |       |                      |                | true            | 8967700000480900093710507579108451250000040470500 |
      | update   |             |       |                      |                | false           | 8967700000480900093710507579108451250000040470500 |
    Given XADD 2 is answered with the error "ERR the stream is unwell"
    When the source sends
      | op     | transaction | ts_ms | amount: BOOLEAN | 10: BIG_INTEGER |
      | before |             |       | true            | -1              |
      | update |             |       | null            | -1              |
      | insert |             |       | false           | 0               |
      | insert | "1e3"       | -1    | true            | 7               |
    Then the write fails
    Given the connection is cut before XADD 1
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | amount: BOOLEAN | 10: BIG_INTEGER                      |
      | delete |          |             |               |                      | false           | 60611                                |
      | insert |          | "null"      |               |                      | (absent)        | 3713985102500080540387227            |
      | before |          |             |               |                      | false           | 30450704002407009420                 |
      | update |          | "tx-41"     | 1924125974776 | "1e3"                | false           | 30450704002407009420                 |
      | insert | true     |             |               | "1e3"                | false           | 910060504341120472912904836700100060 |
      | before |          |             |               |                      | false           | 1000000000000000000000000            |
      | update |          | "null"      | 1479274739526 |                      | false           | 1000000000000000000000000            |
    And the source sends
      | op     | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | amount: BOOLEAN | 10: BIG_INTEGER                  |
      | delete |             |               |                      |                | true            | 7                                |
      | insert |             |               | "0/16B3748"          | 0              | false           | null                             |
      | insert | "0/16B3748" | -1            | "9007199254740993"   |                | true            | 15800                            |
      | before |             |               |                      |                | true            | 340877777305139520               |
      | update | "1e3"       | 1786830240781 |                      |                | false           | 340877777305139520               |
      | insert | "null"      | 1893344871042 |                      |                | (absent)        | 82520008074834050088200806055030 |
    Then the streams match the reference encoder

  Scenario: Case 100
    Given the settings
      | payloadLayout             | JSON   |
      | jsonFieldName             | _op    |
      | nullSentinel              | "\\N"  |
      | binaryEncoding            | base64 |
      | includeBeforeImage        | true   |
      | emitMarkerEvents          | true   |
      | trimApproximate           | true   |
      | trimMinIdRetentionSeconds | -1     |
    And the entity "orders" with the key "say \"hi\""
    And the entity's schema is "Ünï.code"
    And XADD 5 is answered with the error "READONLY You can't write against a read only replica."
    When the source sends
      | op       | snapshot | transaction | ts_ms         | "😀": MAP | _op: FLOAT   | "a,b": LOCAL_DATE | "say \"hi\"": INT | "two\nlines": ARRAY                         |
      | truncate |          |             |               | (absent) | (absent)     | (absent)          | (absent)          | (absent)                                    |
      | insert   | true     |             |               | {}       | null         | 0974-10-20        | -665213961        | [[]]                                        |
      | insert   | true     | "1e3"       |               | null     | 1.4597025e26 | 2024-02-29        | -1524236120       | null                                        |
      | truncate |          | "0/16B3748" | 1             | (absent) | (absent)     | (absent)          | (absent)          | (absent)                                    |
      | insert   |          | "null"      | 1967222331664 | {}       | 1            | 5378-02-28        | 31762766          | [BIG_INTEGER 1000000000000000000000000, []] |
      | before   |          |             |               | {}       | null         | null              | -1962287084       | []                                          |
      | update   |          |             |               | {}       | 1.4E-45      | 1969-12-31        | -1962287084       | null                                        |
    Then the write fails
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "😀": MAP | _op: FLOAT | "a,b": LOCAL_DATE | "say \"hi\"": INT | "two\nlines": ARRAY                                       |
      | delete |  |  |  |  | {} | 0 | 7856-12-26 | null | [[[[[[[[[[[[[[[[[[LOCAL_DATE 1466-10-09]]]]]]]]]]]]]]]]]] |
      | truncate | "1e3" | 1142995203192 |  |  | (absent) | (absent) | (absent) | (absent) | (absent)                                                  |
      | before |  |  |  |  | {} | 5.979641e-21 | null | null | [SHORT 29124, BIG_DECIMAL 7000]                           |
      | update |  |  | "1e3" | 1 | {} | 1.4E-45 | 1582-10-10 | null | [[FLOAT 1]]                                               |
      | delete |  |  |  |  | (absent) | (absent) | (absent) | -730285499 | (absent)                                                  |
    And the source sends
      | op | transaction | "😀": MAP | _op: FLOAT | "a,b": LOCAL_DATE | "say \"hi\"": INT | "two\nlines": ARRAY                                          |
      | before |  | {_nulls: [INT 7, LOCAL_DATE_TIME 2024-12-30T02:44:28.690001107, {}], id: DOUBLE 0.30000000000000004, before: SHORT 0} | -1.610031e-15 | null | 7 | [{}, [LOCAL_TIME 10:15:00.000000001]]                        |
      | update |  | null | 1.2827669e-34 | 0001-01-01 | 7 | [{_op: OFFSET_TIME 10:21:27.03765404-08:00, name: LOCAL_DATE_TIME 1969-12-31T22:45:24.11142}] |
      | truncate | "1e3" | (absent) | (absent) | (absent) | (absent) | (absent)                                                     |
      | before |  | {"a,b": BOOLEAN false} | -0.0 | 9046-08-13 | -1386269790 | [STRING "23.50", FLOAT NaN, LOCAL_DATE_TIME 6186-05-21T10:15:00, BIG_DECIMAL null] |
      | update |  | {} | NaN | 2024-12-30 | -1386269790 | [[], {" padded ": BYTE 0, data: OFFSET_TIME 00:00:00+05:30, amount: []}, LONG 8898876425743152051] |
    Then the streams match the reference encoder

  Scenario: Case 102
    Given the settings
      | payloadLayout      | Json     |
      | jsonFieldName      | _op      |
      | nullValueMode      | sentinel |
      | includeBeforeImage | true     |
      | trimMaxLen         | -1       |
    And the server has only the user "naïve" with the password "p@ss:/?# \"é"
    And the connection setting username is "naïve"
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "a\\b" with the key "before"
    And the entity's streamKey is own
    When the source sends
      | op     | transaction | ts_ms            | before: BIG_DECIMAL |
      | delete | "007"       | 9007199254740991 | -0.00               |
    And the source sends
      | op     | snapshot | transaction   | ts_ms         | snapshot transaction | snapshot ts_ms | before: BIG_DECIMAL      |
      | before |          |               |               |                      |                | 0                        |
      | insert |          | "0/16B3748"   |               |                      |                | 0                        |
      | before |          |               |               |                      |                | 7000.00                  |
      | update |          |               |               | "null"               |                | 7000.00                  |
      | insert |          | "a \"b\" \\ü" | 1263936513789 | "1e3"                | -1             | 0E-15                    |
      | before |          |               |               |                      |                | 0.019449040002737827E+24 |
      | insert | true     |               |               |                      |                | 0.019449040002737827E+24 |
    Given the entity "naïve" with the key " padded "
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | "a,b": ARRAY | key: BYTE_ARRAY | " padded ": BIG_INTEGER | tenant: FLOAT |
      | insert | "9007199254740993" | 0 | "9007199254740993" | (absent) | (absent) | -8613750000005020399932000002145145370905 | (absent)      |
      | insert | "tx-41" | 1754067557763 |  | [DOUBLE 0.012469861182453258, BOOLEAN true, LOCAL_TIME 02:15:15.1, []] | "32NW0v8Cog==" | 1000000000000000000000000 | -0.0          |
      | truncate |  |  |  | (absent) | (absent) | (absent) | (absent)      |
    Then the streams match the reference encoder

  Scenario: Case 103
    Given the settings
      | payloadLayout       | JSON           |
      | jsonFieldName       | "the \"body\"" |
      | metadataFieldPrefix | __             |
      | nullValueMode       | OMIT_AND_LIST  |
      | nullSentinel        | "<nil>"        |
      | binaryEncoding      | BASE64         |
      | emitMarkerEvents    | false          |
      | trimApproximate     | false          |
      | trimMaxLen          | 1              |
    And the server requires the password "007"
    And the connection setting username is ""
    And the connection setting password is "007"
    And the entity "t" with the key "back\\slash"
    And the entity's schema is dbo
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _id: OFFSET_DATE_TIME | "back\\slash": BIG_INTEGER | "a:b": BIG_DECIMAL | tenant: SHORT |
      | before |  |  |  |  |  | 0001-01-01T00:00:00Z | -1 | null | 0             |
      | update | true | "a \"b\" \\ü" | 1577843056285 |  |  | 1593-12-04T15:07:03.05276555-00:30 | -1 | null | -1            |
      | delete |  |  |  |  |  | 6913-11-10T23:59:59.999999999-00:30 | -1 | 0 | -32768        |
      | delete | true | "9007199254740993" |  |  |  | 4688-09-08T18:58:35.9569016-03:30 | -1 | 0E+3 | -1            |
      | delete | true | "007" | 1329290478414 | "007" | 0 | 0689-01-22T23:59:59.999999999+00:00 | null | 0 | 32767         |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _id: OFFSET_DATE_TIME | "back\\slash": BIG_INTEGER | "a:b": BIG_DECIMAL | tenant: SHORT |
      | before |  |  |  |  |  | 1970-01-01T10:15:00-12:00 | -8741825058026082772213002800647 | 0.905 | -25193        |
      | update |  |  |  | "tx-41" | 1393260917474 | 9999-12-31T16:06:36.80Z | -8741825058026082772213002800647 | 0E+3 | null          |
      | truncate |  |  |  | "007" | 0 | (absent) | (absent) | (absent) | (absent)      |
      | insert | true | "0/16B3748" | 1481424620119 | "a \"b\" \\ü" |  | 1969-12-31T20:38:31.922845+14:00 | 0 | 0 | null          |
      | before |  |  |  |  |  | 1970-01-01T02:15:15.1+00:00 | -4094200529530923564716704540025058230960081640794000 | 0.501912 | -1            |
      | insert |  |  |  |  |  | 1969-12-31T00:10:00.20570805Z | -4094200529530923564716704540025058230960081640794000 | 7000 | 18099         |
      | insert | true |  |  | "a \"b\" \\ü" | 1501146023758 | 3804-01-05T23:59:59.999999999-00:30 | -1 | null | 32767         |
      | insert |  | "1e3" | 1 |  |  | 9999-12-31T15:05:59.5+14:00 | 7 | 0E+3 | -1            |
    Given the entity "a::b" with the keys "a|b", "payload"
    And the entity's schema is ""
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | naïve: LOCAL_DATE | 名前: LOCAL_TIME | MAXLEN: STRING | "a\|b": LONG | name: STRING | payload: FLOAT | "say \"hi\"": BYTE | 2: BYTE_ARRAY                                                |
      | delete | "a \"b\" \\ü" | -1 |  | 9692-04-24 | 10:15:00 | null | -1 | "שלום" | 3.4028235e38 | -128 | ""                                                           |
      | delete |  |  |  | 3604-08-06 | 10:15:00 | null | 4294967296 | "(absent)" | -1.6166343e-5 | -128 | null                                                         |
      | insert |  |  | "null" | (absent) | (absent) | (absent) | 6413115298640163661 | (absent) | 0.1 | (absent) | (absent)                                                     |
      | insert | "007" |  |  | 5115-10-07 | null | "10:15:00" | 9223372036854775807 | null | 1 | null | "e3ypN1N+wviEfYNi5tEpKn3wMh9h7I0HashRjfg0qP2m3r5zw6yN0Fz24go5yHAxHCGy2UQzG1FThmtRUY9S+pQ5kWeh+NApWUUflOQL9iWMowb1SVoDkDs=" |
      | truncate | "null" |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                                     |
    Given the entity "t" with the key "back\\slash"
    And the entity's schema is dbo
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op     | snapshot | transaction | ts_ms         | _id: OFFSET_DATE_TIME              | "back\\slash": BIG_INTEGER            | "a:b": BIG_DECIMAL | tenant: SHORT |
      | before |          |             |               | 1853-02-22T23:17:55.02086909-12:00 | 283040065303405                       | 989740.6154563160  | 0             |
      | update | true     | "tx-41"     | 1435879120863 | 2495-05-26T10:15:00-00:30          | 283040065303405                       | 9850940506.5       | -32768        |
      | delete | true     | "007"       |               | null                               | 2090440104467268057738682907014331202 | 0.03685203         | -32768        |
    Then the streams match the reference encoder

  Scenario: Case 104
    Given the settings
      | payloadLayout | flat    |
      | nullSentinel  | "<nil>" |
    And the entity "customers" with the key "😀"
    And the key mapping
      | prefix    | "$1" |
      | suffix    | END  |
      | separator | "\\" |
    When the source sends
      | op     | "😀": FLOAT |
      | before | null       |
      | update | null       |
    Given the entity "Order Items" with the key "__proto__"
    And the entity's schema is "Ünï.code"
    And the entity's streamKey is " "
    And the key mapping
      | suffix | END                                   |
      | keys   | ["two\nlines","__proto__","a.b","ID"] |
    When the source sends
      | op | transaction | "two\nlines": FLOAT | __proto__: BIG_INTEGER | z: BIG_DECIMAL | 名前: DOUBLE | "a.b": INT | ID: MAP                                      |
      | delete |  | -24.102743 | null | 0.0000001 | 0 | 1000 | {"two\nlines": INT -1, op: [FLOAT -0.0, []]} |
      | insert | "1e3" | -1.1460602e19 | -85856608259040007064000493065674097053253903329 | 0 | 1.4616919891331561e246 | -2147483648 | null                                         |
    Then the streams match the reference encoder

  Scenario: Case 105
    Given the settings
      | streamKeyPrefix | "{tag}"  |
      | payloadLayout   | json     |
      | jsonFieldName   | données  |
      | nullValueMode   | sentinel |
    And the entity "a\\b" with the key "_Op"
    When the source inserts
      | snapshot | transaction        | ts_ms | snapshot transaction | snapshot ts_ms | __op: BOOLEAN | _Op: STRING | "a:b": STRING | tenant: BIG_INTEGER  |
      | true     | "9007199254740993" | -1    |                      |                | true          | "007"       | "é"           | -1                   |
      |          |                    |       | "0/16B3748"          | 1              | true          | "名前"        | "谔İ\n"        | 18446744073709551616 |
    Given the entity "%s" with the key "say \"hi\""
    And the entity's schema is ""
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op     | snapshot | transaction | "*": FLOAT     | "say \"hi\"": BIG_INTEGER | __proto__: STRING | z: BOOLEAN |
      | insert | true     |             | -2547080200.0  | 7                         | "𜫈"               | null       |
      | before |          |             | -29946163000.0 | -1808980664               | "\\u0041"         | false      |
      | update |          | "1e3"       | 1.0E7          | -1808980664               | "{entity}'郱ᔆ😀"    | false      |
    And the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | "*": FLOAT   | "say \"hi\"": BIG_INTEGER | __proto__: STRING | z: BOOLEAN |
      | delete |          | "null"             | 0             | "a \"b\" \\ü"        | -4.572235e33 | 0                         | null              | true       |
      | delete | true     | "9007199254740993" | 1433604599024 |                      | -5.05742e-38 | 18446744073709551616      | null              | null       |
      | insert |          | "null"             | 1635884132226 |                      | -0.0         | null                      | null              | null       |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "*": FLOAT | "say \"hi\"": BIG_INTEGER | __proto__: STRING | z: BOOLEAN |
      | insert |  |  |  |  |  | (absent) | -1 | (absent) | (absent)   |
      | insert |  |  |  | "1e3" | 1198694589306 | -0.08467315 | 164100009103096964860290007100502882895135003 | null | null       |
      | before |  |  |  |  |  | 0 | -1 | null | true       |
      | update |  | "007" | 1394402579194 | "tx-41" |  | -1.7554796e-32 | -1 | null | true       |
      | delete |  |  |  | "007" |  | (absent) | 445606710000906003350040416015342096030389300254103141 | (absent) | (absent)   |
      | insert | true |  |  |  |  | -6.6487123e-20 | null | "éNaN𑤝(absent)" | true       |
    Then the streams match the reference encoder

  Scenario: Case 106
    Given the settings
      | metadataFieldPrefix | "meta." |
      | binaryEncoding      | hex     |
      | includeBeforeImage  | false   |
      | emitMarkerEvents    | true    |
    And the server requires the password "007"
    And the connection setting username is ""
    And the connection setting password is "007"
    And the entity "a::b" with the key "__op"
    And the entity's schema is shop
    When the source inserts
      | "*": ARRAY | "say \"hi\"": BOOLEAN | __op: BYTE_ARRAY | a: ARRAY | payload: LOCAL_DATE |
      | [{before: {null: [OTHER "POINT (1 2)"], naïve: {"a\|b": BYTE -1, "Full Name": LOCAL_DATE_TIME 9554-05-04T00:00:00}}, _id: LOCAL_TIME 08:51:54.0340, " ": []}, INT 2147483647, INT 1023617573, BIG_INTEGER -6502903090512087413604386253703277015090] | false | "WRn3" | [OFFSET_TIME 06:13:50-12:00] | 2024-02-29          |
    Then the streams match the reference encoder

  Scenario: Case 107
    Given the settings
      | nullSentinel      | NULL   |
      | binaryEncoding    | Base64 |
      | pipelineBatchSize | 5      |
      | trimStrategy      | MaxLen |
      | trimMaxLen        | 1000   |
    And replies arrive one byte at a time
    And the entity "Order Items" with the key "amount"
    When the source inserts
      | snapshot | transaction | ts_ms | snapshot transaction | amount: STRING |
      |          | "007"       | 0     | "007"                | "\n"           |
      |          |             |       |                      | "胰\"\\u0041"   |
      | true     | "007"       | 0     |                      | ""             |
    Then the streams match the reference encoder

  Scenario: Case 108
    Given the settings
      | binaryEncoding    | HEX  |
      | pipelineBatchSize | 1000 |
    And the key "$0:a::b" holds a string
    And the entity "a::b" with the key "10"
    And the entity's schema is "$0"
    And the key mapping
      | suffix | END |
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | key: ARRAY | 名前: LONG | "a.b": MAP | 10: LONG | "say \"hi\"": MAP | a: SHORT | _id: INT   |
      | delete |  |  | "9007199254740993" | null | -9214600183266027677 | {} | 9223372036854775807 | {__proto__: {}} | -1 | -670516443 |
      | delete |  |  |  | [] | 6076040593062657072 | {"😀": {" ": [], key: OFFSET_TIME 23:50:58.072+14:00, name: BYTE_ARRAY "jCvYI4E="}} | 10000000 | {} | 0 | 0          |
      | insert |  |  |  | [[{"a.b": BIG_DECIMAL null, "a,b": INT 1634031623, ID: SHORT 31198}, {}, {key: {MAXLEN: STRING "", 10: BIG_DECIMAL 7000}}]] | null | {"": LOCAL_TIME 02:38:12.20113427} | 4294967296 | {"back\\slash": BIG_DECIMAL 7E+3} | 32767 | 0          |
      | insert |  |  |  | [INT 1000, SHORT null, OFFSET_DATE_TIME 9999-12-31T08:30:42.200308568-00:30, OTHER null] | 10000000 | {" padded ": OFFSET_DATE_TIME 7341-11-16T23:59:59.999999999+01:00, after: {}} | 0 | {" padded ": FLOAT NaN} | 0 | -73147008  |
      | insert | "a \"b\" \\ü" | 0 |  | [[], [FLOAT 5.537425e28, [OTHER "𞃂\t"], BYTE_ARRAY "bnVsbA==", INT 1], OFFSET_TIME 18:42:05.0978-08:00, OFFSET_DATE_TIME 8633-09-23T17:22:44.24007069+14:00] | -655385500842313867 | {before: SHORT 0, "😀": {"say \"hi\"": BIG_DECIMAL 762008105889030005000215.001003448126680E-10, key: STRING "::"}, "back\\slash": {}} | -2111128643377760019 | null | 31762 | 0          |
      | insert | "tx-41" | 0 |  | (absent) | (absent) | (absent) | -9223372036854775808 | (absent) | (absent) | (absent)   |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | ts_ms | key: ARRAY | 名前: LONG | "a.b": MAP | 10: LONG | "say \"hi\"": MAP | a: SHORT | _id: INT    |
      | before |  |  |  | [SHORT -1, [BYTE_ARRAY "+/+/"]] | 8568363458935120023 | {_ops: LOCAL_DATE 2163-06-12, "a.b": STRING "躮"} | 0 | {_Op: [DOUBLE 0.30000000000000004, {ID: OFFSET_TIME 02:15:15.1+01:00, MAXLEN: OFFSET_DATE_TIME 1969-12-31T00:44:51.970503-08:00}]} | -32768 | -1625489705 |
      | update |  |  |  | [LONG 9007199254740993, LOCAL_TIME 00:38:16.11730, INT 738445290] | -6696446905464189006 | {"a\|b": [OTHER "__NULL__"*1917, [{_id: OFFSET_TIME 00:34:02.04064+05:30, name: BIG_DECIMAL 7000}, BIG_DECIMAL 23.50, BYTE_ARRAY null, [LONG -1, SHORT -24690, BYTE 2, OFFSET_TIME 23:59:59.999999999+01:00]], [OFFSET_TIME null, {"": OFFSET_TIME 10:15:00+00:00, tenant: OFFSET_DATE_TIME 1582-10-10T00:00:00-12:00, __proto__: STRING "\u{1}"}, {}], {}], __proto__: BIG_DECIMAL 5212009204471200719.4980861004E-40, 10: [FLOAT 0]} | 0 | null | -32768 | -2058549201 |
      | before |  |  |  | [] | 9007199254740993 | {} | -8859602455340114151 | {} | 20190 | 1000        |
      | update |  |  |  | [INT -2147483648, INT -706941414, [BIG_DECIMAL 0.0000001], LOCAL_DATE_TIME null] | 9223372036854775807 | null | -8859602455340114151 | {"back\\slash": BIG_DECIMAL -679.6993601113931499063491E-9} | 0 | -2147483648 |
      | insert | true | "007" | 1467555096223 | (absent) | (absent) | (absent) | 8908405705342748539 | (absent) | (absent) | (absent)    |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | key: ARRAY | 名前: LONG | "a.b": MAP | 10: LONG | "say \"hi\"": MAP | a: SHORT | _id: INT   |
      | insert |  | "tx-41" | 9007199254740991 |  | [STRING "Ada", [OFFSET_DATE_TIME 9999-12-31T23:59:59.999999999-00:30, BIG_INTEGER -193002008578997139738312788405009905140980051026, [OTHER "չߝ\\n"], {" padded ": [], id: BYTE_ARRAY "4AQ=", "": BYTE_ARRAY "/w=="}], {}, LOCAL_TIME 23:59:59.999999999] | 9221164984605858611 | {} | -4297196458280723747 | {after: {amount: MAP null, "": {id: [LOCAL_DATE 5908-06-18, OFFSET_DATE_TIME 6154-08-13T10:15:00+14:00, BIG_INTEGER 7]}}, "two\nlines": OFFSET_TIME 00:20:47.067000826-03:30, amount: {"a:b": LOCAL_TIME 05:07:27.7708304, data: BYTE_ARRAY "q83v"}} | -29502 | 1          |
      | insert | true |  |  |  | (absent) | (absent) | (absent) | -1477503917677103549 | (absent) | (absent) | (absent)   |
      | before |  |  |  |  | [{"a:b": LOCAL_TIME 05:35:43.55195933, tenant: INT 1793449035, MAXLEN: FLOAT -4.7370252e-20}, STRING "+OK\r\n", OTHER "42"] | -5705206627285016981 | {name: BYTE 111, 2: LOCAL_DATE_TIME null, key: BIG_DECIMAL 7000.00} | 5164457088996670080 | {null: {"a:b": {_op: {tenant: BYTE_ARRAY "bnVsbA=="}}}} | -15356 | 2147483647 |
      | update |  | "null" |  | "007" | [BYTE -72] | 3038516539773688199 | {} | 5164457088996670080 | {} | null | 1          |
      | insert |  |  |  |  | [] | 1994503569835402967 | null | -6145741330876736665 | null | -27411 | null       |
      | before |  |  |  |  | [LOCAL_TIME 12:00:00, [{_id: {"back\\slash": FLOAT -1.0691279e-16, "a\|b": FLOAT 3.4133946e-27}}, BYTE -119, LOCAL_DATE 2024-12-30, BOOLEAN true], [{"a,b": [LONG -5912855502904781259, OFFSET_DATE_TIME 2024-12-30T00:00:00-03:30], name: BYTE 127}], MAP null] | 4294967296 | {"back\\slash": FLOAT null, "": BIG_INTEGER 1000000000000000000000000} | 10000000 | {"a.b": OFFSET_TIME null} | 0 | 2147483647 |
      | truncate |  |  |  |  | [LOCAL_DATE_TIME 8672-10-17T13:09:16.53, LONG 10000000, OFFSET_TIME null, {name: LOCAL_TIME 15:22:32.3065, tenant: BIG_DECIMAL 7180472983200700015.622912670058074003}] | 7491329521640073289 | {"a\|b": OFFSET_TIME 23:59:59.999999999Z} | 10000000 | {payload: OFFSET_DATE_TIME 0593-03-19T12:00:00-08:00} | -16141 | null       |
      | truncate |  | "tx-41" |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)   |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | key: ARRAY | 名前: LONG | "a.b": MAP | 10: LONG | "say \"hi\"": MAP | a: SHORT | _id: INT    |
      | delete | true | "007" |  |  |  | [LOCAL_DATE_TIME 1582-10-10T13:56:26, LONG -1, [], {name: []}] | -9223372036854775808 | {2: {a: OFFSET_TIME 23:54:00.4-03:30, "": BYTE 0, id: LOCAL_TIME 10:15:00}, " padded ": INT 2147483647, null: BIG_DECIMAL -0.00} | 10000000 | {10: [], null: {}, ID: LONG 6473264789929813928} | -21844 | 135090143   |
      | insert |  | "null" | 0 |  |  | [BIG_DECIMAL 7000.00, BIG_INTEGER 525040660026038491000108496256793003901298927315, {ID: {op: BYTE_ARRAY "AAA=", _op: LOCAL_DATE_TIME 1969-12-31T10:15:00, payload: BYTE_ARRAY "TnZVk4E="}, id: BIG_INTEGER -1, "back\\slash": BIG_INTEGER -31880729790080186003109807}, {_id: FLOAT 1.0681394e-17, "a:b": STRING "__NULL__NaNZ):", "two\nlines": BOOLEAN false}] | null | {"": LOCAL_DATE 6972-04-12, __op: BIG_INTEGER -16836348110519535000008711990023, payload: BIG_INTEGER 7} | 1636842498239794392 | null | -30280 | 7           |
      | before |  |  |  |  |  | [{__proto__: LONG -9223372036854775808}] | -9223372036854775808 | null | -2266600755410954454 | {"Full Name": LOCAL_DATE 2024-02-29} | 0 | -607359486  |
      | update | true |  |  |  |  | [] | 4294967296 | {} | -2266600755410954454 | {} | -10014 | 1573343338  |
      | before |  |  |  |  |  | null | -1 | null | 249544711409868635 | {"": OTHER "123e4567-e89b-12d3-a456-426614174000", amount: BIG_DECIMAL 916103816430.0707000920342802902, tenant: {}} | null | -1336796725 |
      | update |  |  |  |  |  | [] | -9223372036854775808 | {"a,b": SHORT -1} | 249544711409868635 | {"a\|b": BYTE_ARRAY "AA==", "*": {_ops: LOCAL_DATE 8770-07-08, 10: LOCAL_DATE 1784-01-18}, a: FLOAT 16777216} | 32767 | 0           |
      | delete | true |  |  |  |  | (absent) | (absent) | (absent) | null | (absent) | (absent) | (absent)    |
      | truncate |  |  |  | "1e3" | -1 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)    |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 109
    Given the settings
      | streamKeyPrefix    | "app:v1"  |
      | streamKeyTemplate  | "{scope}" |
      | payloadLayout      | Json      |
      | includeBeforeImage | true      |
      | trimApproximate    | false     |
    And the entity "naïve" with the keys "Full Name", " padded "
    And the entity's schema is dbo
    And XADD 2 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _op: MAP | "Full Name": BIG_INTEGER | " padded ": STRING | 2: BIG_INTEGER | _nulls: SHORT |
      | before |  |  |  |  |  | {2: {}, "a.b": [BIG_DECIMAL 0E-15, LOCAL_DATE 3696-11-09, {"*": [INT 7, FLOAT 2.9576057e-11, LOCAL_DATE_TIME 8374-08-07T00:00:00], "Full Name": {"back\\slash": FLOAT 16777216, id: OFFSET_DATE_TIME 8659-04-12T10:52:45.130+00:00}}]} | -6162701007286 | null | null | -30015        |
      | update |  |  |  | "0/16B3748" | -1 | {"two\nlines": LOCAL_DATE null, _Op: LOCAL_TIME null} | -6162701007286 | null | -1 | 6634          |
      | before |  |  |  |  |  | {10: BOOLEAN true, "back\\slash": LOCAL_DATE_TIME 2339-04-01T10:40:22.70, name: LOCAL_DATE 1969-12-31} | 404300058685393962733720 | "빊\|9" | -79261909522115420572039 | 0             |
      | update |  |  |  | "0/16B3748" | -1 | {_id: [LOCAL_DATE_TIME 7605-10-09T01:33:27.6, {}, INT 1000, {naïve: {"a.b": BIG_INTEGER -1, 10: LONG 0, " padded ": SHORT -27771}, amount: INT 1242373271, "a.b": BYTE -1}]} | 404300058685393962733720 | "빊\|9" | -60987880003421000538 | 0             |
      | delete | true |  |  |  |  | {} | 1000000000000000000000000 | "</b>&amp;" | -4510973730916027108005172405930009520721955067919330 | -1            |
      | truncate | true | "0/16B3748" | -1 |  |  | (absent) | (absent) | (absent) | (absent) | (absent)      |
    Then the write fails
    Given the entity "表" with the key "two\nlines"
    And the entity's streamKey is " "
    When the source sends
      | op       | snapshot | snapshot transaction | snapshot ts_ms   | "two\nlines": LONG   |
      | truncate |          |                      |                  | (absent)             |
      | insert   |          | "007"                | 9007199254740991 | -1                   |
      | before   |          |                      |                  | -9223372036854775808 |
      | update   | true     | "a \"b\" \\ü"        | 0                | -9223372036854775808 |
    Then the write fails
    Given the entity "naïve" with the keys "Full Name", " padded "
    And the entity's schema is dbo
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | _op: MAP | "Full Name": BIG_INTEGER | " padded ": STRING | 2: BIG_INTEGER | _nulls: SHORT |
      | delete | "007" |  |  | (absent) | 0 | null | (absent) | (absent)      |
      | insert |  |  |  | {naïve: []} | 5040090601770097428194053200950534455944807010940 | "23.50" | 3507983009 | -802          |
      | before |  |  |  | {2: OFFSET_DATE_TIME 1970-01-01T08:03:13.84479020+05:30} | -574792430711286504774836462892928601098419082651 | "ᗾ🁢" | 1000000000000000000000000 | -13227        |
      | update | "1e3" | -1 | "9007199254740993" | {" padded ": [STRING "a\u{c}b", OFFSET_TIME 16:47:25.6806740+14:00, BIG_INTEGER -800000, LOCAL_TIME 00:00:00]} | -574792430711286504774836462892928601098419082651 | "ᗾ🁢" | -178043304006062840282556937919160938209 | -32768        |
      | before |  |  |  | {"back\\slash": {}} | 1000000000000000000000000 | "23.50" | null | -1            |
      | update | "007" | 1254011750102 |  | null | 1000000000000000000000000 | "23.50" | -440 | -1            |
    Then the streams match the reference encoder

  Scenario: Case 110
    Given the settings
      | payloadLayout       | FLAT          |
      | metadataFieldPrefix | _             |
      | nullValueMode       | OMIT_AND_LIST |
      | nullSentinel        | " "           |
      | includeBeforeImage  | true          |
      | pipelineBatchSize   | 2             |
    And the entity "a.b" with no key
    And the entity's schema is ""
    When the source sends
      | op       | snapshot | transaction | ts_ms | snapshot transaction |
      | before   |          |             |       |                      |
      | insert   |          |             |       | "tx-41"              |
      | truncate | true     |             |       |                      |
      | before   |          |             |       |                      |
      | update   | true     | "tx-41"     | -1    |                      |
    Then the streams match the reference encoder

  Scenario: Case 111
    Given the settings
      | streamKeyTemplate   | "{{entity}}" |
      | payloadLayout       | flat         |
      | metadataFieldPrefix | "m "         |
      | includeBeforeImage  | true         |
      | trimApproximate     | false        |
    And the connection setting databaseName is "2"
    And the server has only the user "naïve" with the password "s3cret"
    And the connection setting username is "naïve"
    And the connection setting password is "s3cret"
    And the entity "naïve" with the keys "2", "__op"
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op     | transaction | ts_ms         | 2: BIG_DECIMAL    | __op: LONG           | "m key": INT |
      | before |             |               | -423026759.010574 | -6280030749358593076 | (absent)     |
      | insert | "null"      | 1568195839451 | -423026759.010574 | -6280030749358593076 | (absent)     |
      | before |             |               | -0.00133E-16      | -2788456580290792252 | (absent)     |
      | update |             |               | -0.00133E-16      | -2788456580290792252 | 1            |
    Then the write fails
    Given the entity "orders" with the key "name"
    And the entity's schema is "$0"
    And the entity's streamKey is ""
    And the key mapping
      | prefix | ADR             |
      | suffix | ".v1"           |
      | keys   | ["a\|b","__op"] |
    When the server closes the idle connections
    And the source inserts
      | "😀": MAP | 2: FLOAT | name: STRING | "*": OFFSET_TIME | "a\|b": LOCAL_DATE | "two\nlines": ARRAY | __op: INT   |
      | {} | -Infinity | null | null | 9999-12-31 | [{before: LOCAL_DATE_TIME 1970-01-01T05:41:01.1, _Op: [FLOAT 6.666809e-9, LONG null], "Full Name": []}, [{after: OFFSET_TIME 00:54:04.704700186-08:00, 名前: BIG_DECIMAL -35340.0780975058071180313720}, {"Full Name": LONG 9007199254740993}, {}, OFFSET_TIME 09:56:45+01:00], LOCAL_TIME 23:59:59.999999999, STRING ""] | -2147483648 |
    Given the entity "naïve" with the keys "2", "__op"
    And the entity's pipelineBatchSize is 4
    And the connection is cut after XADD 1
    When the source sends
      | op       | snapshot | transaction | snapshot transaction | snapshot ts_ms | 2: BIG_DECIMAL   | __op: LONG          |
      | truncate | true     | "007"       | "9007199254740993"   |                | (absent)         | (absent)            |
      | insert   | true     |             | "tx-41"              | 1009467150131  | -0.00            | 4294967296          |
      | before   |          |             |                      |                | -0.2507005402012 | -1                  |
      | update   | true     |             |                      |                | -0.2507005402012 | -1                  |
      | insert   |          |             |                      |                | 7000.00          | -1                  |
      | insert   |          |             |                      |                | null             | null                |
      | insert   |          |             |                      |                | null             | 9149940017069962927 |
    Given the entity "orders" with the key "name"
    And the entity's schema is "$0"
    And the entity's streamKey is ""
    And the key mapping
      | prefix | ADR             |
      | suffix | ".v1"           |
      | keys   | ["a\|b","__op"] |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "😀": MAP | 2: FLOAT | name: STRING | "*": OFFSET_TIME | "a\|b": LOCAL_DATE | "two\nlines": ARRAY | __op: INT |
      | insert |  | "007" | 1721131768239 |  |  | {ID: {名前: []}, a: OFFSET_DATE_TIME 4350-11-14T23:59:59.999999999+14:00, name: [OFFSET_TIME 08:31:12.91049207-08:00, OFFSET_TIME 00:00:00-03:30]} | 2.9740608e-21 | "'" | 15:42:37.192000002+14:00 | 0099-12-31 | [[OTHER "sꔼ"], {" padded ": OFFSET_DATE_TIME 9999-12-31T12:00:00+14:00, __op: OTHER null}, INT 7] | 7         |
      | before |  |  |  |  |  | {_nulls: STRING "\tß?࿵", 名前: BYTE_ARRAY ""} | null | "" | 14:39:00.6702+00:00 | 9705-07-28 | [] | 1         |
      | update |  |  |  | "007" | -1 | {_nulls: OFFSET_TIME 10:15:00-08:00} | -0.0 | "" | 23:21:04.0060806+00:00 | 9705-07-28 | [[BIG_INTEGER 6810089443851315008370500980493602720070000250772554, LOCAL_TIME 10:48:56.27060908], LOCAL_DATE_TIME 1970-01-01T04:50:37.23, {" ": BYTE -128, 2: {}, id: OFFSET_DATE_TIME 3270-07-02T02:15:15.1Z}] | 1         |
      | before |  |  |  |  |  | {amount: BIG_DECIMAL null, "": LONG -1752436937564028384} | 5.1444415e-26 | "\u{8}" | 00:00:00+05:30 | 5113-10-18 | [LOCAL_DATE 0001-01-01, OTHER "42", BYTE -128] | 1         |
      | update | true |  |  | "null" | 1 | (absent) | (absent) | "\u{8}" | (absent) | 5113-10-18 | (absent) | 1         |
      | delete |  |  |  | "tx-41" | 1706268157552 | {} | -7.008097e16 | "Ada" | 23:40:09.101260380-08:00 | null | null | -1        |
    Then the streams match the reference encoder

  Scenario: Case 112
    Given the settings
      | streamKeyPrefix    | ""      |
      | streamKeyTemplate  | ""      |
      | payloadLayout      | JSON    |
      | jsonFieldName      | payload |
      | nullSentinel       | NULL    |
      | binaryEncoding     | base64  |
      | includeBeforeImage | false   |
      | pipelineBatchSize  | 3       |
    And the entity "" with the keys "naïve", "tenant"
    And the entity's pipelineBatchSize is 2
    And the key mapping
      | prefix    | ADR                          |
      | suffix    | ".v1"                        |
      | separator | "."                          |
      | keys      | ["naïve","tenant","payload"] |
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | null: INT | "Full Name": MAP | "a.b": LOCAL_DATE_TIME | naïve: BIG_INTEGER | tenant: INT | payload: FLOAT |
      | delete | "null" | 1098044030656 |  |  | (absent) | (absent) | (absent) | 1000000000000000000000000 | 555446542 | 1.2482428e-7   |
      | update |  |  |  |  | (absent) | (absent) | (absent) | 61451610264567516910500 | 1449975568 | 8.689183e25    |
      | delete | "1e3" | 1076202449987 |  |  | 1 | {__op: BIG_INTEGER -790504061206000140368503158222999, naïve: SHORT 0, "a:b": BYTE_ARRAY "QxpanhSAeY59BiGbozJDZiDArSyGAXQQWqcXM7rSVD75OKNsPSOXcQRh5tIQeS6ebOaaOyjdoQEENikTffE7H321H7Ns4DgYwmjKDNbBicsJswWceCgH2/icKM0LzDMthWF6IjFMgpnmC8s="} | 1582-10-10T00:00:00 | 18446744073709551616 | -2147483648 | -3.1963924e-22 |
      | update | "9007199254740993" | 1604501625745 | "1e3" | 1267038237437 | null | {"": {}} | 2024-02-29T09:45:57.17 | 1000000000000000000000000 | 2147483647 | 1773665.0      |
      | truncate |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)       |
      | before |  |  |  |  | -839760103 | {_ops: SHORT 22908} | 5383-08-06T10:04:07.06643 | -870393269337086540038062131500002000126 | -1351111724 | 1.4E-45        |
      | update |  |  |  |  | -295298262 | {"a.b": LOCAL_DATE_TIME 2024-12-30T11:09:35.24000, z: OFFSET_TIME null, naïve: INT 1549657923} | 3179-02-22T10:15:00 | -870393269337086540038062131500002000126 | -1351111724 | 1.4E-45        |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 113
    Given the settings
      | streamKeyPrefix    | "ü $1\\"     |
      | streamKeyTemplate  | "{{entity}}" |
      | includeBeforeImage | false        |
      | emitMarkerEvents   | false        |
      | trimStrategy       | MAXLEN       |
      | trimMaxLen         | 1000         |
    And the entity "orders" with the key "two\nlines"
    And the entity's streamKey is ""
    When the source sends
      | op       | snapshot | transaction   | ts_ms | snapshot transaction | snapshot ts_ms | "two\nlines": BIG_INTEGER | data: BYTE_ARRAY |
      | before   |          |               |       |                      |                | null                      | ""               |
      | insert   |          | "a \"b\" \\ü" | -1    |                      |                | null                      | (absent)         |
      | insert   |          |               |       | "9007199254740993"   | 1              | 7                         | null             |
      | truncate | true     | "tx-41"       | 1     |                      |                | (absent)                  | (absent)         |
    And the source sends
      | op     | transaction | "two\nlines": BIG_INTEGER | data: BYTE_ARRAY |
      | before |             | -5400676002320609920031   | "WRlu"           |
      | update | "0/16B3748" | -5400676002320609920031   | "0B8djh/67hg="   |
      | insert |             | -1                        | "57SLAjoupl4="   |
    Given the reply to XADD 5 is held for 30 ms
    When the source sends
      | op     | snapshot | transaction | ts_ms            | snapshot transaction | snapshot ts_ms | "two\nlines": BIG_INTEGER                              | data: BYTE_ARRAY |
      | before |          |             |                  |                      |                | 7                                                      | "+/+/"           |
      | insert | true     |             |                  |                      |                | 7                                                      | "q83v"           |
      | insert |          | "0/16B3748" | 1075201398795    | "0/16B3748"          | 1              | -60027053857323370801738736010043036807100070383690916 | null             |
      | before |          |             |                  |                      |                | 18446744073709551616                                   | "AA=="           |
      | update |          | "null"      | 9007199254740991 | "1e3"                |                | 18446744073709551616                                   | "y4NGp1IKjw=="   |
      | insert | true     | "1e3"       |                  |                      |                | -1                                                     | "q83v"           |
      | insert | true     |             |                  | "1e3"                | 1552562986496  | null                                                   | "2HFdmK0r"       |
    Given the connection is cut after XADD 1
    When the source sends
      | op     | transaction   | ts_ms | snapshot transaction | "two\nlines": BIG_INTEGER | data: BYTE_ARRAY                                             |
      | before |               |       |                      | 0                         | null                                                         |
      | update | "a \"b\" \\ü" | -1    | "007"                | 0                         | null                                                         |
      | before |               |       |                      | null                      | "CceOab5sE5Y="                                               |
      | insert |               |       |                      | null                      | "Dj8N"                                                       |
      | insert | "007"         |       | "tx-41"              | -330337890094474704       | "/vhu+RbvYAYHWPs4OSJLs5qMldOhMP/ebdRu2bdtbUiHSg/+LJG121Gq7Vwqx3qw86yKK23e4hx2+5ttJN1uTmbl" |
    Then the streams match the reference encoder

  Scenario: Case 114
    Given the settings
      | payloadLayout      | flat  |
      | binaryEncoding     | HEX   |
      | includeBeforeImage | true  |
      | trimApproximate    | false |
      | pipelineBatchSize  | 1     |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "naïve" with the key "z"
    And the entity's schema is dbo
    When the source sends
      | op     | ID: STRING | key: BIG_DECIMAL | _op_: LONG          | z: STRING | op: LONG             |
      | before | "$1"       | 0.400932         | 10000000            | "ß"       | 7454340288921531416  |
      | update | null       | 7000             | 6780676226514082037 | "ß"       | -9223372036854775808 |
    And the source inserts
      | snapshot | ID: STRING | key: BIG_DECIMAL                  | _op_: LONG | z: STRING      | op: LONG |
      | true     | "a\u{a0}b" | -90317881370900000.14400502769789 | 4294967296 | "10:15:00\|$1" | null     |
    Given the entity "{x}" with the key "_id"
    And the entity's schema is "Ünï.code"
    When the source sends
      | op       | snapshot | transaction | ts_ms            | snapshot transaction | snapshot ts_ms | _id: INT   |
      | insert   | true     | "null"      | 9007199254740991 |                      |                | -142173927 |
      | insert   |          | "0/16B3748" | 1604083293441    | "9007199254740993"   | 0              | -887366002 |
      | truncate | true     |             |                  | "null"               | 0              | (absent)   |
      | before   |          |             |                  |                      |                | 0          |
      | update   |          |             |                  |                      |                | 0          |
      | insert   |          |             |                  |                      |                | 1227218341 |
    And the source sends
      | op     | _id: INT  |
      | insert | 1000      |
      | before | -1        |
      | update | -1        |
      | delete | 1         |
      | before | 701345686 |
      | update | 701345686 |
    Then the streams match the reference encoder

  Scenario: Case 115
    Given the settings
      | streamKeyPrefix     | "{tag}"       |
      | payloadLayout       | JSON          |
      | metadataFieldPrefix | "§"           |
      | nullValueMode       | omit_and_list |
      | includeBeforeImage  | true          |
      | trimStrategy        | MAXLEN        |
      | trimMaxLen          | 2             |
    And the connection setting databaseName is "10"
    And the entity "naïve" with the key "before"
    When the source sends
      | op | transaction | ts_ms | naïve: ARRAY | before: INT | _nulls: BYTE_ARRAY |
      | before |  |  | [] | null | null               |
      | insert | "1e3" | 1586786561276 | [] | null | "c+ObDF3AjnI="     |
      | delete | "1e3" | 1740101244252 | (absent) | 0 | (absent)           |
      | before |  |  | [[LOCAL_DATE 4894-04-19, {_nulls: [LONG 4294967296]}, BOOLEAN true, {z: BIG_INTEGER -9316000129561008542504721, 2: [LOCAL_TIME 10:15:00, LOCAL_DATE 9941-06-08, BIG_DECIMAL -0.00, STRING "$1名前\\n"], MAXLEN: [ARRAY null, OFFSET_DATE_TIME 1875-12-08T15:12:41.091004Z]}], OTHER ""] | -364819864 | "bnVsbA=="         |
      | insert |  |  | null | -364819864 | "ky0="             |
      | before |  |  | [[[[[[[[[[[[[[FLOAT 2.231063e17]]]]]]]]]]]]]] | 1000 | "gAGUarN9EkI="     |
      | update |  |  | (absent) | 1000 | (absent)           |
      | truncate |  |  | (absent) | (absent) | (absent)           |
      | delete | "null" | 1835443509545 | [LOCAL_DATE_TIME 0276-10-10T07:57:29.604] | 1 | "B88n0iU8"         |
    And the source sends
      | op | snapshot | transaction | ts_ms | naïve: ARRAY | before: INT | _nulls: BYTE_ARRAY |
      | before |  |  |  | [[[[[[[[[[[[[[[LOCAL_TIME 10:15:00]]]]]]]]]]]]]]] | -2147483648 | "+/+/"             |
      | update |  | "007" |  | [SHORT 5493, SHORT 0, {}, {before: []}] | -2147483648 | "/w=="             |
      | truncate |  |  |  | (absent) | (absent) | (absent)           |
      | before |  |  |  | [] | -1 | "/w=="             |
      | update |  |  |  | [{tenant: [{}, SHORT 0]}, LOCAL_TIME 02:15:15.1, OTHER "a\u{2028}b{", {" ": FLOAT -0.0}] | -1 | null               |
      | before |  |  |  | [DOUBLE -5.151984494653479e-49, BIG_DECIMAL 501197105860000010035340.3093036603121, BIG_DECIMAL -0.00, {}] | 1 | "Yw=="             |
      | truncate |  | "null" | 0 | [BYTE_ARRAY "AA=="] | 1 | "pv8/cUc="         |
      | delete |  |  |  | [[LONG -3016009996153146865, LOCAL_DATE_TIME 4626-02-03T08:37:45.0121081, [{_id: BYTE_ARRAY "vws=", z: BIG_INTEGER -379962910220015782882483011000020060, __op: BIG_DECIMAL 39120139141680150.56400078354070079090090}, OFFSET_TIME 14:38:17-08:00], OFFSET_TIME 12:00:00+14:00], [OTHER "", [[OTHER null, DOUBLE 1.3819193775738835e-270, LONG 5976397437448430980], INT -1339128420, [INT -2147483648], {}], BYTE_ARRAY "7Bc=", {__proto__: {}, z: {tenant: OFFSET_DATE_TIME 2024-02-29T02:40:55.86+05:45, " padded ": LOCAL_DATE 2024-12-30, _ops: BIG_INTEGER 18446744073709551616}, " padded ": BIG_DECIMAL 2086670905708520.08004041362830}]] | 2147483647 | "bnVsbA=="         |
      | delete | true |  |  | [BYTE -1, [{}, {after: {}, name: INT null, naïve: BYTE_ARRAY "gPOWi5o4"}, OFFSET_DATE_TIME 4413-02-11T00:09:17.317-03:30]] | 1959572860 | "bnVsbA=="         |
    And the source inserts
      | snapshot transaction | naïve: ARRAY                         | before: INT | _nulls: BYTE_ARRAY |
      | "007"                | [DOUBLE -6.922507681325091e-145, []] | 145505076   | "q83v"             |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | naïve: ARRAY | before: INT | _nulls: BYTE_ARRAY                                           |
      | delete | true |  |  |  |  | (absent) | 2147483647 | (absent)                                                     |
      | insert |  |  |  |  |  | [BIG_DECIMAL null] | null | "FFQCgDOX7LBPKEdCPZefUYUpngC2pq8fQBxvxH6bld0wm1BwE0cVYIiFYSAAtoI7Tmp00UNhk5SqE4Puoso1Kx3/rOAH0ry4aQ==" |
      | delete |  | "tx-41" | 1251104683023 | "0/16B3748" | -1 | [SHORT -23132, BIG_DECIMAL null] | 7 | "ChY8Q2BWTA3cvE3Pw5jdAs0qxziTFQ3GfvhcYWIRkbdX3gnlfBufLojqWO1Z3VlDNfZS4M0s5u0szQNrttXlxB5URynf1ZTjuYTZ4QDOHnHNua5rYT6HwD8IBddz3EdDQUq16A==" |
    Then the streams match the reference encoder

  Scenario: Case 116
    Given the settings
      | streamKeyPrefix  | "app:v1" |
      | jsonFieldName    | _op      |
      | nullSentinel     | NULL     |
      | binaryEncoding   | base64   |
      | emitMarkerEvents | false    |
      | trimStrategy     | NONE     |
    And the entity "orders" with the keys "tenant", "a:b"
    When the source inserts
      | snapshot | tenant: STRING | "a:b": BIG_INTEGER |
      | true     | "{}"           | -505758945         |
    And the source sends
      | op       | snapshot | transaction   | ts_ms         | snapshot transaction | snapshot ts_ms | tenant: STRING   | "a:b": BIG_INTEGER        |
      | delete   |          |               |               |                      |                | "𔤐é%s<now>"      | null                      |
      | before   |          |               |               |                      |                | "\u{7f}"         | 1000000000000000000000000 |
      | update   | true     |               |               |                      |                | "\u{7f}"         | 1000000000000000000000000 |
      | before   |          |               |               |                      |                | null             | 1000000000000000000000000 |
      | truncate |          | "0/16B3748"   | 1898605797893 | "tx-41"              | 1              | null             | 1000000000000000000000000 |
      | insert   | true     | "a \"b\" \\ü" | 1463503710795 |                      |                | "𞿤1.0E7a\u{c}b*" | 66234000326100700         |
    Then the streams match the reference encoder

  Scenario: Case 117
    Given the settings
      | payloadLayout             | flat           |
      | jsonFieldName             | "the \"body\"" |
      | nullValueMode             | SENTINEL       |
      | nullSentinel              | "∅"            |
      | includeBeforeImage        | true           |
      | trimMinIdRetentionSeconds | -1             |
      | trimStrategy              | MAXLEN         |
      | trimMaxLen                | 3              |
    And the entity "Order Items" with the keys "a", "a|b"
    And the entity's schema is "$0"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __op: BYTE | a: BIG_INTEGER | _Op: INT | "back\\slash": MAP | "a\|b": LONG | tenant: BYTE | _id: STRING     |
      | insert |  | "007" | 1338164116343 |  |  | 86 | 45260910030018 | null | {tenant: {}} | -5488778896786623115 | -2 | null            |
      | before |  |  |  |  |  | 127 | 9284810300340 | -1 | {} | 8501294178753924424 | 127 | "\""            |
      | update |  |  |  |  |  | (absent) | 9284810300340 | (absent) | (absent) | 8501294178753924424 | (absent) | (absent)        |
      | insert |  |  |  |  |  | null | 1000000000000000000000000 | 1000 | {__proto__: INT 2147483647, key: [SHORT 6753], " ": OFFSET_TIME 02:15:15.1+05:45} | -2308781705060313966 | 127 | "[1]10:15:00"   |
      | insert |  |  |  | "9007199254740993" | 1907985289584 | 0 | -1 | -1 | null | 4294967296 | -128 | null            |
      | before |  |  |  |  |  | -14 | null | 2082617379 | {"": BOOLEAN true, payload: {"😀": {before: LOCAL_DATE_TIME 5829-09-28T05:22:51.0029, "a:b": STRING "::꫅a\u{1f}baN", "*": FLOAT null}, _op: OFFSET_DATE_TIME 9139-07-22T15:25:05.1+05:45}, "*": [FLOAT -5.4266187e-36, BIG_INTEGER 7, OTHER "POINT (1 2)", OFFSET_DATE_TIME 0099-12-31T16:02:13.40301+00:00]} | -9223372036854775808 | -1 | "NaN"           |
      | update | true | "9007199254740993" | 1 |  |  | -128 | null | 2147483647 | {after: [BYTE_ARRAY "LQ==", {id: OFFSET_DATE_TIME 1582-10-10T01:34:05.000402705+05:45}, LOCAL_DATE_TIME null]} | -9223372036854775808 | -57 | "\\u0041"       |
      | insert |  |  |  |  |  | -128 | 7 | 1962700764 | {"Full Name": BIG_INTEGER null, _id: DOUBLE 1e-7} | -1 | -20 | "NULL\|-0<now>" |
    Given the entity "customers" with the key "a:b"
    And the entity's schema is shop
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _Op: LOCAL_DATE | "say \"hi\"": BOOLEAN | "a,b": ARRAY | "*": BYTE_ARRAY | "a:b": BOOLEAN |
      | before |  |  |  |  |  | 1582-10-10 | true | [BIG_DECIMAL -500063873186086330140030.139070, DOUBLE 100] | "AA==" | true           |
      | update |  |  |  |  |  | 1970-01-01 | true | [OTHER "123e4567-e89b-12d3-a456-426614174000", BYTE -1, STRING "\\𗪶__NULL__a\u{2028}b/", STRING "\r\n\u{8}"] | "q83v" | true           |
      | insert | true |  |  | "0/16B3748" | 1267759451904 | 2024-02-29 | true | null | "bC0=" | false          |
      | before |  |  |  |  |  | 1582-10-10 | true | [SHORT 7969, BOOLEAN true, BYTE_ARRAY "Hg=="] | null | false          |
      | update | true |  |  |  |  | 1970-01-01 | true | [SHORT -32768] | "q83v" | false          |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent)       |
      | insert |  | "1e3" | 9007199254740991 | "a \"b\" \\ü" |  | null | true | [BYTE_ARRAY "", BYTE_ARRAY "AA==", ARRAY null, BIG_INTEGER 2747240010734010001521000072292000125997700116] | "PMZHfw==" | false          |
    Then the streams match the reference encoder

  Scenario: Case 119
    Given the settings
      | streamKeyTemplate | "{Scope}.{collection}" |
      | nullSentinel      | null                   |
      | binaryEncoding    | BASE64                 |
      | pipelineBatchSize | 2                      |
      | trimStrategy      | none                   |
    And the entity "表" with the keys "two\nlines", "back\\slash", "_id"
    And the entity's schema is shop
    And the key mapping
      | prefix | "$1"                   |
      | keys   | ["back\\slash","data"] |
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "two\nlines": STRING | "*": OFFSET_TIME | "back\\slash": STRING | data: ARRAY | _id: LONG | _op_: MAP                                                    |
      | delete |  |  |  |  | "\"" | 21:52:06.77800-00:30 | "\u{8}שלום쀢" | null | 3545584045173428239 | {after: {}, _nulls: SHORT 32767, _op: []}                    |
      | delete |  |  |  |  | "\r\n\"" | 02:15:15.1+05:45 | "" | null | 1539907665432385000 | {"😀": [[BYTE_ARRAY ""]]}                                     |
      | insert |  |  |  |  | "</b>&amp;" | 08:32:45-00:30 | "*" | [SHORT 32767, {}, OFFSET_DATE_TIME 6742-08-03T15:56:37.400+01:00, [OTHER "POINT (1 2)", LONG -9223372036854775808, FLOAT 16777216, [[]]]] | null | {"a:b": INT null, "say \"hi\"": BYTE 53, id: BYTE_ARRAY "q83v"} |
      | before |  |  |  |  | "\u{8}" | 10:15:00.000000001+05:30 | "İ" | null | 7342153101233350689 | {"*": BIG_DECIMAL 7000, _ops: STRING "a\u{85}b"}             |
      | update |  |  |  |  | "\u{8}" | 03:51:09.095008082-03:30 | "İ" | null | 7342153101233350689 | {_op: BOOLEAN null, 10: OFFSET_DATE_TIME 6146-12-09T12:00:00-03:30} |
      | before |  |  |  |  | "\\n" | 15:36:44.8+14:00 | "$1" | [[DOUBLE 0], BYTE -1, BYTE_ARRAY "+/+/", LOCAL_DATE_TIME 1582-10-10T19:51:30.0] | -1 | {}                                                           |
      | update | "007" |  | "0/16B3748" |  | "\\n" | 23:59:59.999999999-03:30 | "$1" | [[DOUBLE 0], BYTE -1, BYTE_ARRAY "+/+/", LOCAL_DATE_TIME 1582-10-10T19:51:30.0] | -1 | {before: BYTE_ARRAY "8Aw6utI="}                              |
      | before |  |  |  |  | "\|\n" | 12:00:00Z | "007" | null | -1 | {" padded ": BYTE 0, "*": LOCAL_TIME 00:00:00, __op: [SHORT 25845, [BOOLEAN false, LOCAL_DATE 0011-09-03, [LOCAL_TIME 03:14:57.0, BOOLEAN false, OTHER ":", OTHER "42"]]]} |
      | update | "0/16B3748" | 1322689226400 | "9007199254740993" | 9007199254740991 | "\|\n" | 12:00:00-08:00 | "007" | null | -1 | {null: LOCAL_DATE 6583-02-17, ID: [INT -447656033]}          |
    Then the streams match the reference encoder

  Scenario: Case 120
    Given the settings
      | payloadLayout             | FLAT          |
      | jsonFieldName             | _op           |
      | nullValueMode             | OMIT_AND_LIST |
      | nullSentinel              | " "           |
      | binaryEncoding            | BASE64        |
      | includeBeforeImage        | true          |
      | pipelineBatchSize         | 2147483647    |
      | trimStrategy              | MINID         |
      | trimMinIdRetentionSeconds | 2147483647    |
    And replies arrive one byte at a time
    And the entity "t" with the key "z"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _nulls_: ARRAY | 2: BIG_DECIMAL | __op: STRING | "two\nlines": LOCAL_TIME | z: LONG | amount: STRING |
      | insert | true |  |  | "tx-41" | 9007199254740991 | (absent) | (absent) | (absent) | (absent) | 0 | (absent)       |
      | truncate |  | "a \"b\" \\ü" | 0 |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)       |
      | before |  |  |  |  |  | [LOCAL_DATE_TIME 9999-12-31T04:50:56.921109, {}] | 47.17326327370988251 | "{\"a\":1}NaNa\u{feff}b\u{1}:" | 02:15:15.1 | 9223372036854775807 | "Ada"          |
      | update |  |  |  | "tx-41" |  | (absent) | (absent) | (absent) | (absent) | 9223372036854775807 | (absent)       |
      | insert | true |  |  | "null" | 1217019330811 | null | null | "{entity}" | 23:05:50.42 | null | "\\"           |
      | insert | true |  |  | "a \"b\" \\ü" | 1618032927300 | [BYTE_ARRAY null, STRING "007", [DOUBLE -2.0567141167455312e269], {amount: {payload: DOUBLE -4.252258075821007e-96, _Op: LONG -1}}] | -209040018180931388406.0887500834904997 | "\\u0041" | 10:15:00 | -9223372036854775808 | "NULL"         |
      | before |  |  |  |  |  | [[[OTHER "POINT (1 2)"]], {"back\\slash": {tenant: OFFSET_DATE_TIME null, 2: BYTE -1, op: [BIG_INTEGER -1, LOCAL_DATE null]}}, BIG_INTEGER 7, [{}, BYTE_ARRAY "Rk3rtlG0"]] | 7000.00 | "𜏁zи" | 01:10:53.06975 | -1 | "\u{8}"        |
      | truncate |  | "9007199254740993" | 0 |  |  | [] | 0E-15 | "(absent)" | 00:00:00 | -1 | ""             |
    Given the entity "$1" with the keys "_id", "a"
    And the entity's schema is shop
    When the source sends
      | op     | snapshot | transaction   | ts_ms            | snapshot transaction | snapshot ts_ms   | "a\|b": BYTE | _id: STRING  | a: STRING           |
      | before |          |               |                  |                      |                  | 0            | "é"         | "Ada"               |
      | insert |          |               |                  | "0/16B3748"          | 1                | (absent)     | "é"         | "Ada"               |
      | before |          |               |                  |                      |                  | -128         | "::"         | "𗎜*Za\u{feff}b"     |
      | update | true     |               |                  | "1e3"                | 9007199254740991 | -128         | "::"         | "𗎜*Za\u{feff}b"     |
      | delete |          | "a \"b\" \\ü" | 9007199254740991 | "9007199254740993"   | 1905823133234    | (absent)     | "\u{1b}[31m" | ""                  |
      | before |          |               |                  |                      |                  | 48           | null         | "名前"                |
      | update | true     |               |                  | "a \"b\" \\ü"        |                  | 69           | null         | "名前"                |
      | before |          |               |                  |                      |                  | -4           | ""           | "\r\n\u{0}\u{7f}'ꇿ" |
      | update | true     |               |                  |                      |                  | -128         | ""           | "\r\n\u{0}\u{7f}'ꇿ" |
    And the source sends
      | op       | snapshot | transaction | ts_ms         | "a\|b": BYTE | _id: STRING | a: STRING         |
      | before   |          |             |               | 0            | null        | "\u{1}::a\u{1f}b" |
      | truncate |          | "null"      | -1            | -1           | null        | "\u{1}::a\u{1f}b" |
      | delete   |          | "tx-41"     | 1595077396329 | 34           | "*"         | ""                |
      | truncate | true     |             |               | (absent)     | (absent)    | (absent)          |
      | insert   |          | "tx-41"     | 1402931781643 | -67          | "\\u0041'"  | "ß"               |
      | insert   | true     | "007"       | 1840579104535 | (absent)     | "{entity}"  | ""                |
    Given the connection is cut before XADD 3
    When the source sends
      | op     | snapshot | transaction   | ts_ms         | snapshot transaction | snapshot ts_ms   | "a\|b": BYTE | _id: STRING            | a: STRING              |
      | insert |          | "007"         | -1            |                      |                  | 81           | "</b>&amp;"            | "a\u{a0}b/o<now>"      |
      | before |          |               |               |                      |                  | -7           | "ᘴ"                    | "\u{1}🍹ENULL"          |
      | update |          | "a \"b\" \\ü" | 1772624194899 |                      |                  | -7           | "ᘴ"                    | "\u{1}🍹ENULL"          |
      | delete |          | "null"        | 1839118979168 | "null"               | 9007199254740991 | -1           | "{\"a\":1}\r\n\u{7f}🟝" | "a\u{1f}b-023.50\u{1}" |
      | before |          |               |               |                      |                  | -19          | "'<now>0"              | ""                     |
      | update | true     |               |               |                      |                  | -128         | "'<now>0"              | ""                     |
    Then the streams match the reference encoder

  Scenario: Case 121
    Given the settings
      | payloadLayout      | Json          |
      | nullValueMode      | omit_and_list |
      | binaryEncoding     | hex           |
      | includeBeforeImage | true          |
      | emitMarkerEvents   | false         |
    And the entity "say \"hi\"" with the keys "data", "naïve", "z"
    And the entity's schema is ""
    When the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | data: BIG_INTEGER                                      | naïve: INT | z: STRING          |
      | insert | true     |             |       |                      | -90095309015600403080580722680229152562042044          | 2147483647 | "-01.0E7"          |
      | insert | true     |             |       |                      | 18446744073709551616                                   | -850265877 | ""                 |
      | delete |          |             |       |                      | 7750002100226403                                       | 353608669  | "/"                |
      | insert | true     | "1e3"       |       |                      | 1000000000000000000000000                              | 0          | "a\u{85}ba+OK\r\n" |
      | before |          |             |       |                      | 7                                                      | -1         | "ò"                |
      | update |          | "0/16B3748" | 0     |                      | 7                                                      | -1         | "ò"                |
      | delete |          | "007"       |       | "0/16B3748"          | -20327700479308400904081420060822833003100927878348549 | 7          | "<now>{entity}\n"  |
    Then the streams match the reference encoder

  Scenario: Case 122
    Given the settings
      | payloadLayout             | flat     |
      | metadataFieldPrefix       | "meta."  |
      | nullValueMode             | sentinel |
      | binaryEncoding            | HEX      |
      | includeBeforeImage        | true     |
      | pipelineBatchSize         | 1000     |
      | trimStrategy              | minid    |
      | trimMinIdRetentionSeconds | 2592000  |
    And the connection setting databaseName is "3"
    And the entity "Order Items" with the key "two\nlines"
    And the entity's schema is " "
    And the entity's streamKey is " own key "
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op | snapshot | transaction | ts_ms | _nulls: STRING | amount: MAP | op: FLOAT | "two\nlines": BIG_INTEGER | "meta.key": INT |
      | insert | true | "null" |  | "__NULL__" | null | Infinity | 0 | 1               |
      | before |  |  |  | "a" | {"": BIG_INTEGER 18446744073709551616} | 0.1 | -1 | (absent)        |
      | update | true |  |  | "a" | {"": BIG_INTEGER 18446744073709551616} | 0.1 | -1 | (absent)        |
      | before |  |  |  | "1.0E7" | {before: FLOAT -4.1213445e-23, MAXLEN: [[DOUBLE 8.5214246839763e232, LOCAL_TIME 10:15:00], BOOLEAN false, {payload: BIG_INTEGER -1220678450603317290467100450691, 10: {z: OTHER "123e4567-e89b-12d3-a456-426614174000", payload: OFFSET_TIME 12:00:00+05:30}, "*": DOUBLE -1.0531281104556724e166}, DOUBLE -0.0], ID: LOCAL_DATE null} | null | 28 | (absent)        |
      | update |  | "a \"b\" \\ü" | -1 | (absent) | (absent) | (absent) | 28 | (absent)        |
      | insert |  |  |  | null | {op: BIG_INTEGER -50330060374092100208028962278233374507284890180902, "a.b": LOCAL_DATE_TIME 5880-05-05T22:03:36.0400393} | 0.1 | 90905603597975852001047010681102205090 | (absent)        |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 123
    Given the settings
      | streamKeyPrefix           | "{tag}"       |
      | payloadLayout             | json          |
      | nullValueMode             | OMIT_AND_LIST |
      | binaryEncoding            | base64        |
      | emitMarkerEvents          | true          |
      | trimStrategy              | MINID         |
      | trimMinIdRetentionSeconds | 2147483647    |
    And the entity "a::b" with the key "ID"
    And the key mapping
      | prefix | "$1" |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a.b": ARRAY | 10: DOUBLE | ID: MAP | "back\\slash": MAP | "two\nlines": STRING |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent)             |
      | delete | true |  |  |  |  | null | 0.017906721004397254 | null | {_id: OFFSET_TIME 01:10:25+01:00, _op: {__proto__: LOCAL_DATE_TIME 2024-12-30T18:56:15.00352, "a\|b": LOCAL_DATE 2024-12-30}} | ""                   |
      | before |  |  |  |  |  | [INT -1024544013, {"a:b": BYTE -88}, DOUBLE 1.7976931348623157E308, [[], SHORT 13173]] | 1e-7 | {名前: {_op: {"": INT -1}, "Full Name": OFFSET_DATE_TIME 2024-02-29T09:59:11.00920015-00:30, name: BIG_INTEGER null}, _nulls: BYTE 0} | {"😀": DOUBLE 1.7102632024167958e-301, "": BYTE -111} | null                 |
      | update |  | "007" | 1642848980387 | "null" | 9007199254740991 | [] | -1.4364985644338209e76 | {名前: {_op: {"": INT -1}, "Full Name": OFFSET_DATE_TIME 2024-02-29T09:59:11.00920015-00:30, name: BIG_INTEGER null}, _nulls: BYTE 0} | {name: {ID: {key: FLOAT 1.0E7, _op: SHORT null, "a:b": LOCAL_DATE 5611-04-04}, "a.b": [BIG_INTEGER 1000000000000000000000000, FLOAT -7318137000000.0, BOOLEAN false], 2: BOOLEAN true}, a: DOUBLE 6.121298070784741e251} | null                 |
      | before |  |  |  |  |  | [BYTE 51, [FLOAT -3.9254822e31, DOUBLE 5.378231440424883e213, DOUBLE 1e+23], BOOLEAN true, LOCAL_TIME 10:15:00] | 0.30000000000000004 | {} | {} | "\\u0041"            |
      | insert |  | "1e3" | -1 |  |  | [] | -5.172571134087646e74 | {} | {} | "\u{1}"*2959         |
      | delete |  |  |  |  |  | [] | 0.30000000000000004 | {名前: [[{_op: BYTE -51}, BIG_INTEGER -10057607, {a: OTHER "POINT (1 2)", 2: BYTE_ARRAY "P1GP9A=="}, BOOLEAN false], BIG_DECIMAL 2.260150380306E-17, [{}], BIG_INTEGER 84], after: [{}], _id: INT -765345971} | {"two\nlines": {}, ID: MAP null, "*": [BYTE_ARRAY "oHXc8Rtk", {"two\nlines": BIG_DECIMAL 23.50, _ops: DOUBLE 2.000398959966922e-156}, BYTE -5]} | null                 |
    And the source sends
      | op       | transaction | ts_ms            | snapshot transaction | snapshot ts_ms |
      | truncate | "null"      | 9007199254740991 | "9007199254740993"   | 1807028333611  |
      | truncate |             |                  |                      |                |
    Then the streams match the reference encoder

  Scenario: Case 124
    Given the settings
      | payloadLayout      | flat          |
      | nullValueMode      | omit_and_list |
      | nullSentinel       | NULL          |
      | includeBeforeImage | true          |
    And the entity "customers" with the keys "名前", "__proto__"
    And the entity's schema is ""
    When the source sends
      | op       | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms   | 名前: LONG             | ID: STRING      | __proto__: INT |
      | delete   |          |             |       |                      |                  | 0                    | null            | null           |
      | truncate |          | "0/16B3748" | 0     |                      |                  | (absent)             | (absent)        | (absent)       |
      | before   |          |             |       |                      |                  | -1                   | ""              | 0              |
      | update   |          |             |       |                      |                  | -1                   | null            | 0              |
      | insert   | true     |             |       |                      |                  | -3858047361787082446 | (absent)        | -285859151     |
      | insert   |          |             |       | "tx-41"              | 9007199254740991 | -4843347450259041987 | "-0"            | -361941019     |
      | insert   |          |             |       | "tx-41"              |                  | 9007199254740993     | "İX\n{\"a\":1}" | 1000           |
    And the source sends
      | op       | snapshot | transaction        | ts_ms            | snapshot transaction | 名前: LONG             | ID: STRING       | __proto__: INT |
      | truncate |          |                    |                  | "007"                | (absent)             | (absent)         | (absent)       |
      | insert   |          | "9007199254740993" | 9007199254740991 |                      | 7335400599011878488  | "true"           | -1326469936    |
      | insert   | true     |                    |                  |                      | -9223372036854775808 | "<now>é{entity}" | null           |
      | before   |          |                    |                  |                      | -6724765041985320631 | (absent)         | 7              |
      | update   |          | "null"             | 1133773317436    |                      | -6724765041985320631 | (absent)         | 7              |
      | before   |          |                    |                  |                      | 1765912784283496832  | "true"           | 1              |
      | update   |          |                    |                  |                      | 1765912784283496832  | null             | 1              |
    And the source sends
      | op       | transaction        | 名前: LONG            | ID: STRING | __proto__: INT |
      | insert   | "a \"b\" \\ü"      | 5124607040778692818 | "鋩ß"       | null           |
      | truncate | "9007199254740993" | (absent)            | (absent)   | (absent)       |
    Then the streams match the reference encoder

  Scenario: Case 125
    Given the settings
      | payloadLayout       | FLAT    |
      | jsonFieldName       | données |
      | metadataFieldPrefix | "meta." |
      | binaryEncoding      | base64  |
      | emitMarkerEvents    | false   |
      | pipelineBatchSize   | 2       |
      | trimStrategy        | MAXLEN  |
      | trimMaxLen          | 1000    |
    And the entity "表" with the key "2"
    And the entity's pipelineBatchSize is 0
    And XADD 1 is answered with the error "ERR the stream is unwell"
    When the source inserts
      | 2: STRING |
      | "ந007Ĕ"   |
    Then the write fails
    When the source sends
      | op       | snapshot | snapshot transaction | snapshot ts_ms | "meta.key": INT | 2: STRING          | name: BYTE_ARRAY | "a,b": OTHER | _nulls: STRING |
      | truncate | true     | "007"                | -1             | 1               | (absent)           | (absent)         | (absent)     | (absent)       |
      | before   |          |                      |                | (absent)        | "\\n𓿶a\u{feff}b-0" | "9A=="           | "é"         | null           |
      | insert   |          |                      |                | (absent)        | "\\n𓿶a\u{feff}b-0" | (absent)         | (absent)     | (absent)       |
    Then the streams match the reference encoder

  Scenario: Case 126
    Given the settings
      | payloadLayout       | XML     |
      | jsonFieldName       | payload |
      | metadataFieldPrefix | __      |
      | binaryEncoding      | HEX     |
      | includeBeforeImage  | true    |
      | trimStrategy        | MaxLen  |
      | trimMaxLen          | 1000    |
    And the entity "表" with the key "a"
    When the source sends
      | op | snapshot | before: MAP | _ops: MAP | op: STRING | a: STRING | "say \"hi\"": BIG_INTEGER | "a:b": BYTE_ARRAY |
      | before |  | {" ": [[OFFSET_TIME null, OFFSET_TIME 09:03:34.80-12:00, BYTE 127, OFFSET_DATE_TIME 8724-06-20T04:35:38.602+05:30], INT 1, [], LONG 4294967296]} | {2: LONG 10000000} | "*ß" | "\u{7f}𑪨\n" | 19935073446084347 | "bnVsbA=="        |
      | update | true | {} | {} | "<now>" | "\u{7f}𑪨\n" | 0 | "AAA="            |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 127
    Given the settings
      | streamKeyPrefix     | "{tag}" |
      | metadataFieldPrefix | ""      |
      | nullSentinel        | "\\N"   |
      | binaryEncoding      | hex     |
      | trimApproximate     | false   |
      | trimStrategy        | MaxLen  |
      | trimMaxLen          | 2       |
    And the connection setting databaseName is "12"
    And the entity "orders" with the key "_ops"
    And the entity's streamKey is own
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | null: BIG_INTEGER | _ops: BIG_INTEGER | "back\\slash": LONG | "a:b": LONG | naïve: OTHER  |
      | insert | true |  |  |  |  | 7310063020000090509000400924612190090408460 | 3350801352009179056204003 | -1 | 9223372036854775807 | "POINT (1 2)" |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent)      |
      | insert | true | "1e3" | 1963179385196 |  |  | (absent) | 83870038159500913731848915047910090032129 | (absent) | (absent) | (absent)      |
      | before |  |  |  |  |  | 0 | -1 | null | null | "\r\n"        |
      | update | true | "0/16B3748" | 1781153523806 | "1e3" |  | 9092009969976009786968023097947330406201868139653 | -1 | -2722080370082851323 | 9223372036854775807 | "ßé"          |
      | truncate |  | "null" | 1 | "a \"b\" \\ü" | 1965228648451 | (absent) | (absent) | (absent) | (absent) | (absent)      |
    Then the streams match the reference encoder

  Scenario: Case 128
    Given the settings
      | payloadLayout  | flat       |
      | nullValueMode  | SENTINEL   |
      | nullSentinel   | " "        |
      | binaryEncoding | BASE64     |
      | trimStrategy   | MaxLen     |
      | trimMaxLen     | 2147483647 |
    And the entity "naïve" with the key "amount"
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op     | __proto__: BYTE | _Op: STRING                   | amount: INT | payload: OFFSET_TIME     |
      | insert | 20              | ""                            | 0           | 10:15:00.000000001+05:45 |
      | insert | (absent)        | (absent)                      | -1661630385 | (absent)                 |
      | before | 0               | "\u{8}"                       | -1870985011 | 12:00:00Z                |
      | insert | -1              | "a\u{a0}b:"                   | -1870985011 | 21:57:09.01+01:00        |
      | before | -1              | ""                            | -1          | 00:32:51.017907-12:00    |
      | update | 0               | "\u{1}\u{7f}%s\u{10ffff}NULL" | -1          | 10:15:00+00:00           |
    Then the streams match the reference encoder

  Scenario: Case 129
    Given the settings
      | streamKeyPrefix   | cdc       |
      | streamKeyTemplate | "{scope}" |
      | jsonFieldName     | données   |
      | nullValueMode     | sentinel  |
      | nullSentinel      | NULL      |
      | trimStrategy      | MaxLen    |
      | trimMaxLen        | 3         |
    And the entity "orders" with the key "a"
    And the entity's schema is "$0"
    When the source inserts
      | transaction | ts_ms | "Full Name": LOCAL_DATE | 10: SHORT | key: FLOAT | naïve: LOCAL_DATE_TIME | null: BIG_DECIMAL | _nulls_: ARRAY | a: INT      |
      | "a \"b\" \\ü" | 1433586530334 | 5798-02-12 | 32767 | null | 0099-12-31T02:15:15.1 | -20.4 | [[BOOLEAN true, BIG_DECIMAL 0.0000001], OFFSET_DATE_TIME 0099-12-31T04:12:45-12:00, {"a,b": BYTE -1, "": SHORT -7844, "a\|b": {"a.b": BYTE null, payload: LOCAL_DATE_TIME 3435-10-26T00:00:00}}] | -1          |
      | |  | 1969-12-31 | 32767 | 0.1 | 5799-06-02T21:41:47.84345 | 23.50 | [SHORT -3295, BIG_INTEGER 1000000000000000000000000, OFFSET_TIME 02:15:15.1-03:30] | -1014215251 |
    Given the entity "$1" with the keys "😀", "naïve"
    And the entity's schema is dbo
    And the entity's pipelineBatchSize is 2
    And the key mapping
      | prefix | "ü:" |
      | suffix | END  |
    When the source sends
      | op     | snapshot | "😀": INT  | "a\|b": FLOAT | naïve: LONG         |
      | delete | true     | 811993315 | -0.0          | 8364267076020084393 |
    Then the streams match the reference encoder

  Scenario: Case 130
    Given the settings
      | payloadLayout             | Json       |
      | jsonFieldName             | données    |
      | nullValueMode             | SENTINEL   |
      | nullSentinel              | "<nil>"    |
      | binaryEncoding            | base64     |
      | trimStrategy              | MINID      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the entity "customers" with the keys "__proto__", "Full Name", "key"
    And the entity's schema is " "
    And the entity's streamKey is "{entity}"
    And XADD 2 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source sends
      | op       | snapshot | transaction | ts_ms         | __proto__: LONG     | "Full Name": STRING       | key: LONG            |
      | truncate |          | "tx-41"     | 1440112482080 | (absent)            | (absent)                  | (absent)             |
      | delete   |          |             |               | null                | "23.50"                   | 0                    |
      | insert   | true     |             |               | 3667213805105375893 | "</b>&amp;\r\n橝*a\u{1f}b" | 9007199254740993     |
      | insert   |          |             |               | 9007199254740993    | "שלום"                    | -9223372036854775808 |
    Then the write fails
    Given the entity "say \"hi\"" with the key "two\nlines"
    And the entity's schema is ""
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __op: ARRAY | "two\nlines": BIG_INTEGER                                   |
      | before |  |  |  |  |  | [[LOCAL_TIME 08:02:39.7, {MAXLEN: BYTE_ARRAY "/w==", 名前: OFFSET_DATE_TIME 2024-02-29T05:21:43.40751+00:00, "": LOCAL_DATE 8596-05-24}, BIG_INTEGER 21942435069674501540068147047259680290000040483205964243103, [{null: DOUBLE -1.0490162643874276e-131, ID: LOCAL_TIME 12:00:00}, LONG -389268864440814216, LOCAL_DATE 7450-01-12]]] | 8564760200967411900945027040812700715                       |
      | update |  | "9007199254740993" | 9007199254740991 |  |  | [FLOAT 1.0E7, LONG -6103789910907485575, [SHORT -5915], [LOCAL_TIME 23:59:59.999999999, []]] | 8564760200967411900945027040812700715                       |
      | insert |  |  |  |  |  | (absent) | 1000000000000000000000000                                   |
      | before |  |  |  |  |  | [[{after: INT 1904632308, ID: LOCAL_TIME 00:00:00}, BIG_DECIMAL 7000, BIG_DECIMAL -571.6229830440620837], BYTE -128, OFFSET_TIME 04:23:42.5839070+14:00, []] | 18446744073709551616                                        |
      | update |  |  |  | "9007199254740993" | 1589029873122 | [[BOOLEAN null, []]] | 18446744073709551616                                        |
      | before |  |  |  |  |  | [] | 1000000000000000000000000                                   |
      | update |  |  |  |  |  | [{naïve: OFFSET_DATE_TIME 0099-12-31T10:15:00Z}, BYTE_ARRAY ""] | 1000000000000000000000000                                   |
      | before |  |  |  |  |  | [] | -9982266990095422602065202004675700962510973400740462240340 |
      | insert | true | "0/16B3748" | 9007199254740991 |  |  | [{"back\\slash": OTHER "true", id: {z: {}, " ": DOUBLE 0.30000000000000004}, data: [INT -1317561628]}, BOOLEAN false, BIG_INTEGER 7, {__proto__: BOOLEAN false, 10: BYTE_ARRAY "ckipKcE="}] | -9982266990095422602065202004675700962510973400740462240340 |
      | before |  |  |  |  |  | [FLOAT 1.833554e37, LOCAL_DATE 2024-12-30] | 18446744073709551616                                        |
      | update | true |  |  |  |  | [BIG_INTEGER -3468933291080191769804223079908034763] | 18446744073709551616                                        |
    Then the streams match the reference encoder

  Scenario: Case 131
    Given the settings
      | payloadLayout             | flat     |
      | jsonFieldName             | _op      |
      | nullValueMode             | SENTINEL |
      | binaryEncoding            | hex      |
      | trimStrategy              | MINID    |
      | trimMinIdRetentionSeconds | 3600     |
    And the entity "naïve" with the keys "名前", "_id", "payload"
    And the entity's schema is ""
    And the connection is cut after XADD 3
    When the source sends
      | op       | snapshot | snapshot transaction | snapshot ts_ms | 名前: STRING | _Op: STRING | op: MAP  | _id: STRING  | payload: BIG_INTEGER   | "*": ARRAY |
      | truncate |          | "null"               | 1093579056076  | (absent)   | (absent)    | (absent) | (absent)     | (absent)               | (absent)   |
      | delete   | true     | "tx-41"              |                | "(absent)" | "\n"        | {}       | ""           | -650116355704210541009 | []         |
      | update   |          |                      |                | "<now>"    | "Սß"        | {}       | "\u{10ffff}" | -8330990909512830047   | []         |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | 名前: STRING | _Op: STRING | op: MAP | _id: STRING | payload: BIG_INTEGER | "*": ARRAY                                                   |
      | before |  |  |  | null | "{}</b>&amp;NULL" | {" ": [BIG_INTEGER null, LOCAL_TIME 03:31:29.90054, {name: OTHER "POINT (1 2)", before: OFFSET_DATE_TIME 9999-12-31T07:13:46.34-00:30}, LOCAL_TIME 13:36:16.009417], "a,b": [OFFSET_TIME 22:18:48.080060871+00:00, BYTE_ARRAY "T72o", INT 1923347519, OFFSET_DATE_TIME 0001-01-01T23:59:59.999999999-08:00], "": LOCAL_DATE 7388-06-18} | "10:15:00a\u{85}bénull\\" | 1000000000000000000000000 | [SHORT 23932, [], FLOAT -Infinity, BIG_DECIMAL 3300.43660079098] |
      | update |  |  |  | null | "</b>&amp;" | {amount: {}, __op: []} | "10:15:00a\u{85}bénull\\" | 1000000000000000000000000 | [{_nulls: OTHER "123e4567-e89b-12d3-a456-426614174000", op: [{}, {key: LOCAL_TIME 09:50:06.0280, amount: OTHER "42"}, SHORT -1, OTHER "42"]}, [FLOAT 934.4769, OFFSET_TIME 10:15:00.000000001+00:00], OFFSET_DATE_TIME 6782-01-25T18:59:08.089680339+01:00, LOCAL_DATE 9411-04-26] |
      | before |  |  |  | null | "é" | {"two\nlines": {"😀": BIG_DECIMAL null}, "say \"hi\"": BIG_INTEGER 0} | "/" | 18446744073709551616 | []                                                           |
      | update | "0/16B3748" | -1 |  | null | "1.0E7" | {tenant: BIG_DECIMAL 0.893003E-10} | "/" | 18446744073709551616 | [[[OFFSET_TIME 17:46:44.80+01:00, BIG_DECIMAL 0E+3], [{ID: BYTE_ARRAY "HuAfZ2E=", 2: SHORT 0, _ops: MAP null}], LONG 8994066108351830102, [BYTE -23]], BIG_DECIMAL -35890740373571096268500.61831141677084069070984E+7, BIG_INTEGER 79629712100, FLOAT 8990496000.0] |
      | insert | "1e3" | 1 |  | "a\u{c}b{\"a\":1}" | "" | {"say \"hi\"": {null: BYTE 12}, _nulls: INT 1871862975} | "\r\n\t\u{0}💥𚩎" | 4030274262037902475706 | [[[[[[[[[[[LOCAL_DATE_TIME 3492-07-03T15:47:57.0568]]]]]]]]]]] |
      | insert | "0/16B3748" | -1 | "a \"b\" \\ü" | "\r\n" | "\u{7f}23.50''" | null | "a\u{c}b"*1036 | -30933818729003 | [{}]                                                         |
    And the source sends
      | op | transaction | ts_ms | 名前: STRING | _Op: STRING | op: MAP | _id: STRING | payload: BIG_INTEGER | "*": ARRAY                                                   |
      | before |  |  | null | null | {} | "{\"a\":1}" | null | [[BIG_DECIMAL -309050427000.33570404283003950, FLOAT null, {key: OFFSET_TIME null}], OTHER "::", DOUBLE null, INT -2147483648] |
      | update | "0/16B3748" | 9007199254740991 | null | "" | {名前: [LOCAL_DATE 1969-12-31, LOCAL_TIME 10:15:00, BYTE -128]} | "{\"a\":1}" | null | [DOUBLE 100]                                                 |
    Given the entity "%s" with the keys "op", "*", "_op_"
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op     | transaction        | ts_ms | 名前: LOCAL_TIME | tenant: DOUBLE         | op: INT | "*": INT   | _op_: STRING |
      | delete | "9007199254740993" | -1    | 02:15:15.1     | null                   | 7       | 1151656312 | null         |
      | update |                    |       | 02:15:15.1     | 2.4547523094021746e-87 | 1000    | -579099082 | "\u{8}"      |
    Then the streams match the reference encoder

  Scenario: Case 132
    Given the settings
      | payloadLayout       | FLAT |
      | metadataFieldPrefix | __   |
      | pipelineBatchSize   | 5    |
    And the entity "a\\b" with the keys "key", "id", "a:b"
    And the entity's streamKey is " "
    And XADD 4 is answered with the error "NOPERM this user has no permissions to run the 'xadd' command"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _nulls: BIG_DECIMAL | key: LONG | id: STRING | _op: BYTE_ARRAY | "a:b": STRING | __op_: MAP                                                   |
      | insert | true |  |  |  |  | 0 | -9223372036854775808 | "" | "YPlsepI=" | "NaN" | {}                                                           |
      | before |  |  |  |  |  | -77629.00116820 | 9223372036854775807 | "\u{8}\u{7f}\u{1} \n" | "DNCPOOBc" | "😀" | {__proto__: OTHER "POINT (1 2)", "😀": {name: BYTE_ARRAY "", _ops: BIG_DECIMAL 7000}} |
      | update |  | "9007199254740993" | -1 |  |  | (absent) | 9223372036854775807 | "\u{8}\u{7f}\u{1} \n" | (absent) | "😀" | (absent)                                                     |
      | delete |  |  |  | "007" | 1733054909002 | -60023761664049.65E-26 | 10000000 | "uNULLx1.0E7O" | "qQ==" | "{entity}" | {}                                                           |
      | before |  |  |  |  |  | 0.0000001 | -555517083390004960 | "" | "6tE+fIQj" | "" | null                                                         |
      | update |  | "007" | 1 |  |  | 78617305808.9103055991279323E+27 | -555517083390004960 | "" | "tKPixQ==" | "" | {"say \"hi\"": DOUBLE 0.1}                                   |
      | insert |  |  |  |  |  | -0.00 | 3661911502487438181 | "-0}{}a\u{c}b𘒽" | "Wga+Q1m6du8=" | "a\u{2028}b(absent)İ" | {naïve: SHORT null, "*": {_op: BOOLEAN true}}                |
    Then the write fails
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | _nulls: BIG_DECIMAL | key: LONG | id: STRING | _op: BYTE_ARRAY | "a:b": STRING | __op_: MAP                                                   |
      | insert | true |  |  | 0 | 4294967296 | "ß" | "q83v" | "簘a\u{2028}b\\u0041\|a\u{feff}b" | {" ": {"": [], after: BIG_INTEGER null, "back\\slash": INT 1000}, "a.b": [OTHER "42", {op: DOUBLE 2.5500655900463315e-178, "a,b": BOOLEAN false}]} |
      | insert |  | "9007199254740993" | 1374304576078 | -6950945542994.7 | -1 | " *{\"a\":1}a\u{a0}b𐓂" | "AAA=" | "" | {"two\nlines": [], "a,b": [BYTE_ARRAY "bnVsbA==", BOOLEAN true, OFFSET_TIME 23:59:59.999999999+05:45], a: {"two\nlines": LOCAL_DATE_TIME null, "a,b": INT 1653034298, __proto__: STRING "é"}} |
      | delete |  | "a \"b\" \\ü" | 1393600892096 | 956726600887.032800233805E-10 | 3748648428421325691 | "[1]" | "tVbzQdyLfQ==" | "$1" | {before: STRING "뛯a\u{c}béß", "Full Name": BIG_INTEGER 57940054600550080920804407080590002300930089057090079396} |
    And the source sends
      | op | _nulls: BIG_DECIMAL | key: LONG | id: STRING | _op: BYTE_ARRAY | "a:b": STRING | __op_: MAP | __op: INT |
      | before | 0 | 1323975563233062562 | null | "q83v" | null | null | (absent)  |
      | update | 7000.00 | 1323975563233062562 | null | "vzgHdw==" | null | {"": BIG_INTEGER -5510854502431049047303571030917604009285, " ": [], _nulls: [STRING "é"]} | 1         |
      | delete | -105149690390278042610.522714900028000E-16 | 7526659473297358067 | "\\u0041007" | null | "\u{8}塲NULL::Ada" | {} | (absent)  |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 133
    Given the settings
      | streamKeyPrefix           | "ü $1\\" |
      | payloadLayout             | Json     |
      | nullSentinel              | " "      |
      | binaryEncoding            | base64   |
      | includeBeforeImage        | true     |
      | trimApproximate           | true     |
      | pipelineBatchSize         | 3        |
      | trimStrategy              | MAXLEN   |
      | trimMinIdRetentionSeconds | 86400    |
      | trimMaxLen                | 0        |
    And the entity "a.b" with the key "MAXLEN"
    And the entity's schema is shop
    And the entity's streamKey is own
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op     | transaction | snapshot transaction | snapshot ts_ms | MAXLEN: BYTE_ARRAY |
      | before |             |                      |                | "AAA="             |
      | update |             | "9007199254740993"   | 1              | "AAA="             |
      | insert | "007"       |                      |                | "q83v"             |
      | delete |             |                      |                | "q83v"             |
    Then the write fails
    When the source sends
      | op     | transaction | ts_ms         | snapshot transaction | snapshot ts_ms   | MAXLEN: BYTE_ARRAY |
      | before |             |               |                      |                  | "AAA="             |
      | update | "null"      | 1498221617508 | "a \"b\" \\ü"        | 9007199254740991 | "AAA="             |
      | insert |             |               |                      |                  | "+/+/"             |
      | before |             |               |                      |                  | "/w=="             |
      | update | "null"      |               | "0/16B3748"          |                  | "/w=="             |
      | insert |             |               |                      |                  | "03FDpFVK"         |
      | insert |             |               |                      |                  | null               |
      | insert |             |               |                      |                  | "AA=="             |
    Then the write fails
    When the source sends
      | op       | snapshot transaction | snapshot ts_ms | MAXLEN: BYTE_ARRAY |
      | delete   |                      |                | "6H+FJMLy"         |
      | before   |                      |                | "bnVsbA=="         |
      | update   |                      |                | "bnVsbA=="         |
      | insert   | "a \"b\" \\ü"        | 1078318005908  | "/w=="             |
      | truncate |                      |                | (absent)           |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 134
    Given the settings
      | binaryEncoding            | HEX        |
      | trimStrategy              | MINID      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the entity "表" with the key "_ops"
    And the entity's schema is "Ünï.code"
    When the source inserts
      | snapshot | transaction | tenant: LOCAL_TIME | "two\nlines": DOUBLE | _ops: INT   | payload: BIG_INTEGER                                       | "back\\slash": FLOAT |
      | true     |             | 10:15:00           | 1.168955208021671e52 | -1381193593 | 0                                                          | -0.0                 |
      |          | "null"      | 19:24:27.9         | 100                  | 429709452   | -131450413390440306306179917004901930079002045760146332837 | 61824.29             |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | tenant: LOCAL_TIME | "two\nlines": DOUBLE | _ops: INT | _nulls: INT | payload: BIG_INTEGER | "back\\slash": FLOAT |
      | insert | true | "007" | 0 | "null" |  | (absent) | (absent) | 2147483647 | 1 | (absent) | (absent)             |
      | before |  |  |  |  |  | 00:00:00 | -1.0744103143518324e-31 | -762625737 | (absent) | 7 | -5.5586526e-5        |
      | update |  | "1e3" | 9007199254740991 | "9007199254740993" | 1365489340462 | (absent) | (absent) | -762625737 | (absent) | (absent) | (absent)             |
      | before |  |  |  |  |  | 23:18:48 | null | 1000 | (absent) | 1000000000000000000000000 | Infinity             |
      | update |  |  |  |  |  | 22:22:00.94593 | 0.1 | 1000 | (absent) | -17380103093736570001088337307 | NaN                  |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 135
    Given the settings
      | payloadLayout       | json     |
      | metadataFieldPrefix | "meta."  |
      | nullValueMode       | SENTINEL |
      | binaryEncoding      | Base64   |
      | includeBeforeImage  | true     |
      | emitMarkerEvents    | false    |
      | trimApproximate     | false    |
      | pipelineBatchSize   | 1000     |
    And the entity "customers" with the keys "naïve", "10"
    And the entity's schema is " "
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op | snapshot | transaction | " padded ": BIG_DECIMAL | __proto__: STRING | before: OTHER | naïve: BIG_INTEGER | "two\nlines": BIG_DECIMAL | "*": LOCAL_DATE_TIME | null: ARRAY | 10: STRING |
      | before |  |  | -0.00 | null | "123e4567-e89b-12d3-a456-426614174000" | null | 18259893086115072600455.8007990 | 2611-03-10T23:59:59.999999999 | [LONG -9223372036854775808, SHORT 0, OFFSET_TIME 02:15:15.1+14:00] | "\u{8}"    |
      | update | true | "0/16B3748" | -0.00 | null | "a\u{c}b" | null | 0 | 0001-01-01T10:15:00 | [[[[[[[[[[[[[OTHER "名前"]]]]]]]]]]]]] | "\u{8}"    |
    Given the connection is cut before XADD 1
    When the source inserts
      | transaction | ts_ms | " padded ": BIG_DECIMAL | __proto__: STRING | before: OTHER | naïve: BIG_INTEGER | "two\nlines": BIG_DECIMAL | "*": LOCAL_DATE_TIME | null: ARRAY | 10: STRING |
      | "0/16B3748" | 0 | 7000 | "<now>" | "1.0E7+OK\r\n</b>&amp;焨" | 1000000000000000000000000 | 0.071740000040030 | 2388-02-23T21:25:48.41047008 | [OFFSET_DATE_TIME 7654-04-17T23:59:59.999999999Z, LOCAL_DATE 8224-06-12, LOCAL_TIME 05:02:34.60] | "\u{1}"    |
    Given the entity "%s" with the key "2"
    And the entity's schema is shop
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | 2: MAP | "a,b": ARRAY                                                 |
      | before |  |  |  |  | {__proto__: LONG null} | [SHORT 0, {"": OFFSET_DATE_TIME 0099-12-31T17:27:30.74020-12:00}, {"two\nlines": DOUBLE 3.404250309467733e-209, name: BOOLEAN true, payload: OFFSET_TIME 09:12:36.0030+14:00}] |
      | update |  |  |  |  | {__proto__: LONG null} | []                                                           |
      | before |  |  |  |  | {"two\nlines": {z: {}, naïve: {}, __op: {"Full Name": [SHORT null, BYTE_ARRAY "bnVsbA=="], " ": BOOLEAN null, "a.b": OFFSET_TIME 02:15:15.1-08:00}}, _nulls: OFFSET_DATE_TIME 7191-08-02T04:04:40.003030599-08:00, 名前: LONG 210633966968806700} | []                                                           |
      | insert | "null" | 1356572239832 |  |  | {"two\nlines": {z: {}, naïve: {}, __op: {"Full Name": [SHORT null, BYTE_ARRAY "bnVsbA=="], " ": BOOLEAN null, "a.b": OFFSET_TIME 02:15:15.1-08:00}}, _nulls: OFFSET_DATE_TIME 7191-08-02T04:04:40.003030599-08:00, 名前: LONG 210633966968806700} | [BOOLEAN null, OTHER "", BYTE -128, OTHER null]              |
      | before |  |  |  |  | {name: OTHER "<now>$1", _ops: BOOLEAN true} | [[], BIG_DECIMAL null]                                       |
      | update | "tx-41" |  |  |  | {name: OTHER "<now>$1", _ops: BOOLEAN true} | [LONG 5588273057109770280, OFFSET_TIME 23:59:59.999999999+14:00, BIG_INTEGER 744006308600631523075000030, LOCAL_DATE 7767-01-26] |
      | delete | "tx-41" | 1886889300864 | "null" | 1237200777354 | {} | [BYTE_ARRAY "AA==", BIG_INTEGER 18446744073709551616]        |
      | insert |  |  | "null" | 1110716908819 | {"say \"hi\"": BYTE -128, a: LONG 4294967296} | [[BIG_INTEGER 7, {" ": LOCAL_DATE_TIME 1498-05-12T10:15:00.000000001, "two\nlines": BYTE 127}, OFFSET_TIME 12:00:00-12:00]] |
      | insert | "a \"b\" \\ü" |  | "null" |  | {名前: [{}, STRING "\u{7f}a\u{1f}b<now>", INT -1879319299], " ": []} | [BOOLEAN true, LOCAL_DATE 0099-12-31, [BIG_INTEGER 0, {"": BYTE 74}], {}] |
    Given the entity "customers" with the keys "naïve", "10"
    And the entity's schema is " "
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op | transaction | ts_ms | " padded ": BIG_DECIMAL | __proto__: STRING | before: OTHER | naïve: BIG_INTEGER | "two\nlines": BIG_DECIMAL | "*": LOCAL_DATE_TIME | null: ARRAY | 10: STRING | "meta.key": INT |
      | delete | "tx-41" | 0 | 0.044000561648066E+19 | "é" | "-0::" | 0 | 0 | 0001-01-01T12:00:00 | [{名前: {__proto__: BIG_DECIMAL -4023660460.088032029530743307193E+29}, amount: BYTE null, data: LOCAL_TIME 09:28:31.34079}, {名前: BYTE null}, OFFSET_DATE_TIME 2024-12-30T04:07:45.304+00:00, FLOAT 3.4028235e38] | null | 1               |
      | before |  |  | 0E+3 | " 뚞NULL" | "0071.0E7\r\n%s" | 18446744073709551616 | 0.900836 | 2024-02-29T13:15:17 | [] | "" | (absent)        |
      | update |  |  | 0E+3 | " 뚞NULL" | "0071.0E7\r\n%s" | 18446744073709551616 | 0.900836 | 2024-02-29T13:15:17 | [] | "" | (absent)        |
      | insert | "null" | 1568546586136 | 7000 | "Adatrue10:15:00a\u{feff}ba\u{a0}b" | "m" | -408 | -9306120662020286.0919009324000E+12 | 0663-12-19T19:51:36 | [] | "(absent)" | (absent)        |
    Then the streams match the reference encoder

  Scenario: Case 136
    Given the settings
      | binaryEncoding            | Base64 |
      | includeBeforeImage        | true   |
      | trimApproximate           | true   |
      | trimStrategy              | MINID  |
      | trimMinIdRetentionSeconds | -1     |
    And the entity "a\\b" with no key
    When the source sends
      | op | snapshot | transaction | ts_ms | payload: ARRAY | ID: LONG | "a.b": ARRAY | before: BIG_INTEGER | z: BOOLEAN | "back\\slash": BIG_INTEGER  |
      | insert | true |  |  | [BOOLEAN false, [LOCAL_DATE_TIME 2984-07-27T16:27:48, SHORT 32767, {null: {__op: LONG 9007199254740993, "say \"hi\"": OTHER "42"}}], [INT null, STRING "a\u{feff}b~", [], {2: DOUBLE 1.7976931348623157E308, name: BYTE_ARRAY "fOpotA=="}], BYTE_ARRAY "LCA="] | -19642858037735045 | [OTHER "꼴/", {_id: [LOCAL_TIME 10:15:00, SHORT 6073, OTHER "42"]}] | 3070465340039290500067779390984733810233057537041992012200 | true | null                        |
      | before |  |  |  | [] | 0 | [{z: LOCAL_DATE 0918-12-04, ID: BIG_DECIMAL -0.2077003282008245034, "a:b": {"a\|b": OFFSET_TIME 00:00:00+05:30, data: OTHER null}}] | -582776070000604831460180190 | false | 7                           |
      | update |  | "007" | 1623384212973 | [[[[[[INT 1000]]]]]] | null | [BIG_DECIMAL 204.200] | 0 | false | 120378000045320905530331170 |
      | insert | true |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                    |
      | insert | true |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                    |
      | insert | true |  |  | [] | -1 | null | null | false | 1000000000000000000000000   |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 137
    Given the settings
      | streamKeyPrefix     | "ü $1\\" |
      | jsonFieldName       | _op      |
      | metadataFieldPrefix | ""       |
      | nullSentinel        | "∅"      |
      | binaryEncoding      | BASE64   |
      | includeBeforeImage  | true     |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "a::b" with the key "null"
    And the entity's schema is ""
    And the entity's streamKey is ""
    And the key mapping
      | prefix    | "$1" |
      | separator | "::" |
    When the source sends
      | op     | null: BIG_INTEGER   | data: OFFSET_DATE_TIME      |
      | delete | -740536682007508000 | 6039-11-05T02:15:15.1-03:30 |
    Then the streams match the reference encoder

  Scenario: Case 138
    Given the settings
      | binaryEncoding    | BASE64     |
      | emitMarkerEvents  | false      |
      | pipelineBatchSize | 2147483647 |
    And the connection setting databaseName is "2"
    And the entity "say \"hi\"" with the keys "naïve", "data"
    And the entity's schema is shop
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op | transaction | ts_ms | naïve: MAP | __op: MAP | data: STRING  |
      | delete |  |  | {MAXLEN: OFFSET_DATE_TIME null, _nulls: BIG_INTEGER null} | {"a:b": LOCAL_DATE_TIME 0967-02-05T10:15:00.000000001, _op: OFFSET_TIME 10:15:00.000000001-08:00, 2: {"": {"back\\slash": [LONG -5182342681550111885, INT 1363372272]}}} | "名前"          |
      | insert |  |  | null | {op: LONG 9223372036854775807, MAXLEN: BYTE_ARRAY "AAA="} | "true"        |
      | insert |  |  | null | (absent) | ",𚵹{}"        |
      | insert | "1e3" | 1695176583316 | {_Op: BYTE_ARRAY "bnVsbA==", "say \"hi\"": LOCAL_DATE_TIME 2024-12-30T10:15:00.000000001, "back\\slash": BIG_INTEGER 0} | {} | "𗁸+OK\r\n\\n" |
      | before |  |  | {} | {" ": LOCAL_TIME 08:08:16, __proto__: LOCAL_DATE_TIME 6612-11-27T12:00:00, _ops: FLOAT -1.5634016e-34} | null          |
      | update |  |  | {} | {} | null          |
    And the source sends
      | op     | transaction   | ts_ms         | naïve: MAP                     | __op: MAP                            | data: STRING |
      | before |               |               | {"": LONG 2291379205179427378} | {_nulls: ARRAY null, __op: BYTE 127} | "::"         |
      | update | "a \"b\" \\ü" | 1891141326851 | {"": LONG 2291379205179427378} | {}                                   | "::"         |
    Given the entity "Order Items" with the key "z"
    And the entity's schema is dbo
    When the source inserts
      | "a.b": BIG_DECIMAL              | z: LONG             |
      | -52728000407130305.035097361479 | 9223372036854775807 |
    Then the streams match the reference encoder

  Scenario: Case 139
    Given the settings
      | streamKeyPrefix    | "app:v1" |
      | payloadLayout      | Json     |
      | binaryEncoding     | Base64   |
      | includeBeforeImage | true     |
      | emitMarkerEvents   | false    |
      | pipelineBatchSize  | 1        |
    And the entity "say \"hi\"" with the keys "2", "key"
    And the entity's schema is "Ünï.code"
    And the key mapping
      | suffix | ".v1"              |
      | keys   | ["key"," padded "] |
    When the source sends
      | op | snapshot transaction | snapshot ts_ms | _op: ARRAY | 2: LONG | "a,b": OFFSET_DATE_TIME | __op: DOUBLE | key: INT | amount: LOCAL_TIME | " padded ": STRING | "😀": FLOAT     |
      | before |  |  | [] | 10000000 | null | -Infinity | -1 | 10:15:00 | "\u{1}" | 6.101644e23    |
      | insert | "tx-41" | 1207804875570 | [[[], DOUBLE NaN, OFFSET_DATE_TIME null, [{"back\\slash": BIG_INTEGER 7, "": OFFSET_TIME 00:00:00-03:30}, [STRING "null"], LOCAL_DATE 1582-10-10, {__proto__: BIG_DECIMAL -0.00, naïve: BIG_INTEGER -2, after: BIG_DECIMAL 7E+3}]], DOUBLE null] | 10000000 | 6911-09-01T12:00:00-03:30 | 100 | -1 | 01:57:33.925 | "\u{1}" | -7.4360775e-37 |
      | delete | "0/16B3748" | 1 | [] | null | 2024-12-30T02:15:15.1-03:30 | -4.346967820861457e-247 | 1 | 12:00:00 | "🢳</b>&amp;" | null           |
    And the source sends
      | op | transaction | ts_ms | _op: ARRAY | 2: LONG | "a,b": OFFSET_DATE_TIME | __op: DOUBLE | key: INT | amount: LOCAL_TIME | " padded ": STRING | "😀": FLOAT   |
      | before |  |  | [] | null | 1887-09-16T00:00:00Z | 2.2425071891355977e-285 | 1 | 09:06:25.0494048 | "23.50" | 3.4028235e38 |
      | update | "a \"b\" \\ü" | 1120394117660 | [LOCAL_DATE 2575-07-24, LONG 9007199254740993, SHORT 28742] | null | 4919-08-18T02:23:35.08905494Z | 0 | 1 | 04:09:13.05006049 | "23.50" | Infinity     |
      | insert |  |  | [[BYTE_ARRAY "gyQ=", [FLOAT Infinity, FLOAT -1.6032547e-32], {"*": {name: BIG_DECIMAL 705302635.30460000501E-13, "": INT null, "😀": OFFSET_TIME 12:00:00Z}, op: {"a.b": DOUBLE 5.884119310046333e-200, id: DOUBLE 1.9592493480897704e221, "a\|b": STRING ""}}, OFFSET_DATE_TIME 0099-12-31T19:26:34.913509+01:00], FLOAT -9.052878e-31, LOCAL_DATE 2024-02-29] | 5167528252658932090 | 1969-12-31T10:15:00.000000001+14:00 | -1.0537951173446334e198 | -1959953421 | 10:15:00 | "0" | 0            |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _op: ARRAY | 2: LONG | "a,b": OFFSET_DATE_TIME | __op: DOUBLE | key: INT | amount: LOCAL_TIME | " padded ": STRING | "😀": FLOAT      |
      | before |  |  |  |  |  | [FLOAT 1.4E-45, [BIG_INTEGER 18446744073709551616, [FLOAT 3.1436138e-19, DOUBLE 1e+23, BIG_DECIMAL 0.8843498507006]], {data: SHORT -1}] | 936464498622959661 | 2871-07-27T13:33:39.596-03:30 | 1.7976931348623157E308 | -1 | 10:15:00.000000001 | "a\u{c}b" | 1.2105818e25    |
      | update |  | "9007199254740993" | 1219400684830 |  |  | (absent) | 936464498622959661 | (absent) | (absent) | -1 | (absent) | "a\u{c}b" | (absent)        |
      | delete | true |  |  | "0/16B3748" | 1795971221408 | null | -4471719376301414267 | 1582-10-10T23:59:59.999999999+05:30 | 1.0E7 | 0 | 06:04:49.00 | null | -221163140000.0 |
      | truncate |  |  |  | "null" | 9007199254740991 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)        |
      | delete | true |  |  |  |  | [{"back\\slash": [{}, STRING "a\u{a0}b", {null: SHORT 0, "say \"hi\"": FLOAT -Infinity, ID: SHORT -29202}, OTHER null], after: BIG_INTEGER null, "Full Name": BIG_INTEGER 18446744073709551616}, {"a.b": FLOAT 7.3640724e-32, "back\\slash": [BYTE_ARRAY "AAA=", [BIG_INTEGER 16665820835139004100230035003106366031008630080910072, LONG -7680375884559995512, LOCAL_DATE null], [OFFSET_TIME 23:15:19.2-08:00, BIG_DECIMAL 0E+3], {MAXLEN: BYTE_ARRAY "bnVsbA=="}]}] | 5641077540098256988 | 5607-02-28T05:54:46.86186690-00:30 | -4.011198869695345e-232 | 1 | 10:15:00.000000001 | "" | 1.0E7           |
    Then the streams match the reference encoder

  Scenario: Case 140
    Given the settings
      | streamKeyTemplate         | "{prefix}:{scope}:{collection}" |
      | payloadLayout             | JSON                            |
      | nullSentinel              | " "                             |
      | trimApproximate           | true                            |
      | trimMinIdRetentionSeconds | 3600                            |
      | trimStrategy              | MINID                           |
    And the entity "a.b" with the keys "a.b", "Full Name"
    When the sink connects
    And the server closes the idle connections
    And the source sends
      | op | transaction | ts_ms | "a.b": BIG_INTEGER | 名前: OFFSET_DATE_TIME | "Full Name": STRING | "back\\slash": LOCAL_DATE_TIME | 2: OFFSET_DATE_TIME | a: STRING          |
      | insert |  |  | null | 1970-01-01T06:40:31.0489-08:00 | "" | 1554-08-15T03:26:57.98 | 3711-01-25T23:59:59.999999999-08:00 | "Ꭰ"                |
      | delete | "007" | 0 | -1 | 2024-12-30T00:00:00-12:00 | "" | null | 8241-12-19T12:00:00-03:30 | "\|a\u{1f}btrueFd" |
    Given the reply to XADD 1 is held for 30 ms
    When the source inserts
      | transaction | ts_ms | "a.b": BIG_INTEGER | 名前: OFFSET_DATE_TIME | "Full Name": STRING | "back\\slash": LOCAL_DATE_TIME | 2: OFFSET_DATE_TIME | a: STRING       |
      | "9007199254740993" | 1541441836565 | -784600820732065030465098000162604400508 | 1970-01-01T10:15:00+05:45 | null | 6055-07-01T10:15:00 | 0099-12-31T23:59:59.999999999-12:00 | "a\u{feff}b007" |
    And the source sends
      | op | snapshot | transaction | ts_ms | "a.b": BIG_INTEGER | 名前: OFFSET_DATE_TIME | "Full Name": STRING | "back\\slash": LOCAL_DATE_TIME | 2: OFFSET_DATE_TIME | a: STRING    |
      | delete |  |  |  | -1 | null | "*" | 0099-12-31T10:15:00 | 3231-04-09T23:36:34-08:00 | "a\u{feff}b" |
      | delete |  |  |  | -9820900000 | null | null | 2024-12-30T06:38:38 | 0099-12-31T02:15:15.1+05:30 | "\u{1b}[31m" |
      | insert |  |  |  | 71700060191070354209101 | (absent) | null | (absent) | (absent) | (absent)     |
      | before |  |  |  | 0 | null | "\u{1}" | 2980-01-21T04:08:32.0 | 0001-01-01T10:15:00+05:30 | "ፖé007"     |
      | update |  |  |  | 0 | (absent) | "\u{1}" | (absent) | (absent) | (absent)     |
      | truncate | true | "007" | 1164464783269 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)     |
    And the source sends
      | op | transaction | ts_ms | "a.b": BIG_INTEGER | 名前: OFFSET_DATE_TIME | "Full Name": STRING | "back\\slash": LOCAL_DATE_TIME | 2: OFFSET_DATE_TIME | a: STRING           |
      | delete |  |  | -1 | 1582-10-10T19:13:44.3370020Z | "\u{8}" | null | 7876-04-10T12:00:00-12:00 | "a\u{1b}[31mL<now>" |
      | delete |  |  | -90031600 | null | null | 9999-12-31T07:07:25.0027399 | 9172-09-03T20:10:56.046704502-12:00 | "/"                 |
      | insert | "007" | 0 | 0 | 1970-01-01T00:00:00+05:30 | "+OK\r\n" | 2024-02-29T10:15:00.000000001 | 2416-04-12T10:15:00.000000001+00:00 | ""                  |
    Then the streams match the reference encoder

  Scenario: Case 141
    Given the settings
      | payloadLayout      | json  |
      | nullSentinel       | "\\N" |
      | binaryEncoding     | hex   |
      | includeBeforeImage | true  |
      | emitMarkerEvents   | false |
      | trimApproximate    | true  |
    And the entity "a\\b" with the key "z"
    And the connection is cut after XADD 4
    When the source sends
      | op       | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | z: BIG_INTEGER                                            | "a:b": OFFSET_TIME     | "*": SHORT |
      | insert   |          |                    |               |                      |                | 2113870077206001                                          | 16:59:14+01:00         | 32767      |
      | truncate |          | "9007199254740993" |               |                      |                | (absent)                                                  | (absent)               | (absent)   |
      | before   |          |                    |               |                      |                | 7                                                         | 00:00:00-03:30         | 3329       |
      | update   |          | "0/16B3748"        | 1832945368853 |                      |                | 7                                                         | (absent)               | (absent)   |
      | delete   |          |                    |               | "null"               | 0              | 806104035009222097320054320070406930836018915219089191140 | 08:30:56.0070863+05:45 | 32767      |
      | insert   | true     |                    |               | "0/16B3748"          | 1785699738088  | -13788634440179                                           | null                   | null       |
    Then the streams match the reference encoder

  Scenario: Case 142
    Given the settings
      | includeBeforeImage | true       |
      | emitMarkerEvents   | false      |
      | pipelineBatchSize  | 2147483647 |
    And the entity "orders" with the key "*"
    When the source sends
      | op     | transaction   | "*": BIG_INTEGER | _op: INT |
      | before |               | -1               | (absent) |
      | insert | "a \"b\" \\ü" | -1               | 1        |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 143
    Given the settings
      | streamKeyTemplate  | ""    |
      | payloadLayout      | FLAT  |
      | jsonFieldName      | _op   |
      | nullSentinel       | "∅"   |
      | binaryEncoding     | hex   |
      | includeBeforeImage | false |
      | emitMarkerEvents   | false |
    And the entity "表" with the key "two\nlines"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __op: ARRAY | naïve: OFFSET_DATE_TIME | data: MAP | "two\nlines": LONG | "a:b": BOOLEAN |
      | delete |  |  |  |  |  | null | 1595-12-25T00:34:27.2607+05:45 | {_Op: OTHER "</b>&amp;", "😀": INT 829175986, 2: LOCAL_DATE 3522-11-22} | 9223372036854775807 | true           |
      | before |  |  |  |  |  | [[{"a.b": [BOOLEAN true, BIG_INTEGER 18446744073709551616, INT -1569545559, BOOLEAN false]}, {_nulls: BYTE_ARRAY "q83v", id: FLOAT 1.7182445e32}], {}, ARRAY null, LOCAL_DATE_TIME null] | 4439-03-14T00:00:00+05:45 | {_Op: SHORT -1, ID: {}, before: STRING ""} | null | true           |
      | insert |  |  |  |  |  | null | 1969-12-31T00:00:00+00:00 | {名前: {}} | null | false          |
      | before |  |  |  |  |  | [SHORT 30370, OFFSET_TIME 02:15:15.1-08:00, {"a,b": BIG_DECIMAL null, _Op: FLOAT -5.4055466e37}] | null | {"a,b": {__proto__: BYTE 121, "😀": {MAXLEN: INT -946798899, "back\\slash": {"a.b": DOUBLE 1.0E7, "😀": BIG_DECIMAL 90957464021008578090046.8010367676E-39, "a\|b": FLOAT -0.43667546}}}, "two\nlines": [{10: OFFSET_DATE_TIME 1582-10-10T23:59:59.999999999-08:00, naïve: LOCAL_DATE null}, {"": OFFSET_TIME 16:18:40.05+05:45, "😀": LOCAL_DATE_TIME 0781-06-05T02:15:15.1, "say \"hi\"": BIG_DECIMAL 7000}], payload: BIG_DECIMAL 4503.15087586994034006137} | 9007199254740993 | false          |
      | update |  | "1e3" | 1800721767582 | "null" | 1480688680384 | [{op: {naïve: OTHER "123e4567-e89b-12d3-a456-426614174000", name: BIG_INTEGER 1000000000000000000000000}}] | 1969-12-31T00:00:00+01:00 | null | 9007199254740993 | true           |
      | insert | true |  |  |  |  | [] | 0533-07-19T00:00:00+01:00 | {_op: {"a\|b": LONG 10000000, "": []}, "two\nlines": {10: []}, "a\|b": BIG_DECIMAL 70667907632160408.02539565507070506024070E-25} | null | true           |
      | before |  |  |  |  |  | [STRING "", OTHER "{}\\𑄑007名前", BIG_INTEGER 0, [[SHORT -27108, BIG_DECIMAL -694006560.20684050600319836710820, LOCAL_TIME 02:15:15.1], {}]] | null | {} | 6550724394689121475 | null           |
      | update |  | "tx-41" | 1445229669754 |  |  | [{ID: SHORT 0}, INT 1000, OFFSET_TIME 23:59:59.999999999-12:00, LOCAL_TIME 06:19:27.02203] | 6243-12-10T18:00:05.6+01:00 | {__proto__: BYTE_ARRAY "Y/wNmFvIOSE="} | 6550724394689121475 | null           |
    And the source sends
      | op | snapshot | transaction | ts_ms | __op: ARRAY | naïve: OFFSET_DATE_TIME | data: MAP | "two\nlines": LONG | "a:b": BOOLEAN |
      | before |  |  |  | [DOUBLE -Infinity] | 3589-05-11T07:06:06.8+00:00 | {null: MAP null, data: {null: BIG_DECIMAL 0}, "a,b": BIG_INTEGER null} | 9223372036854775807 | true           |
      | update | true |  |  | null | null | {"a\|b": {10: [{" ": SHORT 0, "a:b": LONG 9223372036854775807}], "a:b": LONG -8365570324760818605}, _nulls: BYTE 53, "a.b": []} | 9223372036854775807 | null           |
      | insert |  | "0/16B3748" |  | [] | null | {payload: [OFFSET_TIME null, BYTE 7], __op: LONG 1801452737529927427} | -8682993482061957267 | true           |
      | insert | true |  |  | null | 6819-05-04T18:12:29.2095-03:30 | {" ": STRING "10:15:00랆{entity}😀 ", a: LOCAL_TIME 23:59:59.999999999} | 3591009243463550031 | true           |
      | before |  |  |  | [LOCAL_TIME 10:15:00.000000001, BIG_DECIMAL 0.809036816605314006830, LONG -2491000307922029348, BIG_DECIMAL 20210203250800000480304.502413505603003042] | 0001-01-01T12:00:00-03:30 | {} | 9223372036854775807 | false          |
      | update |  | "tx-41" | -1 | [] | 8268-05-02T12:45:15.084021020-08:00 | {_id: BYTE_ARRAY "AA==", after: [OTHER "*", FLOAT -1.1930332e20, OFFSET_TIME 09:07:45.0Z]} | 9223372036854775807 | true           |
    Then the streams match the reference encoder

  Scenario: Case 144
    Given the settings
      | streamKeyPrefix           | "ü $1\\" |
      | payloadLayout             | flat     |
      | nullSentinel              | null     |
      | includeBeforeImage        | true     |
      | pipelineBatchSize         | 3        |
      | trimMaxLen                | 0        |
      | trimStrategy              | minid    |
      | trimMinIdRetentionSeconds | 2592000  |
    And the entity "a::b" with the keys "Full Name", "a"
    When the source inserts
      | snapshot | name: MAP | "a.b": BIG_DECIMAL | "Full Name": LONG    | 10: LOCAL_TIME  | __op: OTHER | a: STRING | amount: STRING |
      | true     | null      | 7000.00            | -7459706721016107437 | 20:13:58.235774 | "42"        | "\r\n%s"  | "Ť:t\u{1}Ada"  |
    Then the streams match the reference encoder

  Scenario: Case 145
    Given the settings
      | payloadLayout             | Json       |
      | metadataFieldPrefix       | "§"        |
      | binaryEncoding            | hex        |
      | includeBeforeImage        | true       |
      | trimApproximate           | false      |
      | trimStrategy              | MINID      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the connection setting databaseName is "14"
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "naïve" with the key "a,b"
    And the entity's schema is "$0"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | name: DOUBLE | payload: MAP | "a,b": LONG          |
      | before |  |  |  |  |  | 1.7976931348623157E308 | {} | 3936135731875308120  |
      | update | true |  |  |  |  | (absent) | (absent) | 3936135731875308120  |
      | before |  |  |  |  |  | -3.122224967514427e-173 | {} | -5124907934952861198 |
      | update |  |  |  | "null" | 0 | 0.1 | {ID: LOCAL_TIME 00:00:00} | -5124907934952861198 |
      | before |  |  |  |  |  | null | {"": [DOUBLE NaN, OFFSET_TIME 07:52:40.0774Z, {}, BYTE_ARRAY "xlP2"], amount: LOCAL_DATE 6693-07-04, __op: DOUBLE null} | -3664050447696650186 |
      | update |  | "007" | -1 |  |  | null | {"": [DOUBLE NaN, OFFSET_TIME 07:52:40.0774Z, {}, BYTE_ARRAY "xlP2"], amount: LOCAL_DATE 6693-07-04, __op: DOUBLE null} | -3664050447696650186 |
      | insert | true | "1e3" |  |  |  | -6.144991088268634e-162 | {"*": []} | 4294967296           |
    Then the streams match the reference encoder

  Scenario: Case 146
    Given the settings
      | nullSentinel       | "\\N" |
      | binaryEncoding     | hex   |
      | includeBeforeImage | true  |
      | emitMarkerEvents   | false |
      | trimStrategy       | none  |
    And the entity "customers" with the key "a.b"
    And the entity's schema is dbo
    When the source sends
      | op     | snapshot | transaction | snapshot transaction | snapshot ts_ms | _id: LOCAL_DATE_TIME          | "a.b": STRING                       | payload: BYTE |
      | before |          |             |                      |                | 9999-12-31T13:10:50.197420885 | "10:15:00__NULL__:+OK\r\n{\"a\":1}" | 127           |
      | update | true     | "tx-41"     | "a \"b\" \\ü"        |                | 1969-12-31T12:00:00           | "10:15:00__NULL__:+OK\r\n{\"a\":1}" | 81            |
      | before |          |             |                      |                | 6888-01-06T02:59:53.00600     | null                                | 0             |
      | update |          |             | "9007199254740993"   | 1696597542357  | 1983-08-02T14:45:16.019453    | null                                | 0             |
    Given the entity "{x}" with the key "_id"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _id: INT | 名前: BIG_INTEGER | "a.b": STRING | op: BIG_DECIMAL | "Full Name": FLOAT |
      | before |  |  |  |  |  | -647394466 | 18446744073709551616 | null | 0E-15 | 1.0E7              |
      | update | true |  |  |  |  | -647394466 | 0 | "007%s" | 7000.00 | 6387739400000.0    |
      | insert |  | "007" | 9007199254740991 |  |  | 1562725037 | 18446744073709551616 | "\n[1]\\n" | 0E-15 | 2.8124068          |
      | insert |  |  |  |  |  | -661302402 | 1000000000000000000000000 | "Ada" | 68.00521701013578017E-13 | 2.975515e-10       |
      | delete |  | "007" | -1 |  |  | -2147483648 | -10219006200107040801207401016793435042040099 | "名前İ" | null | null               |
      | before |  |  |  |  |  | -109877676 | null | "" | 7000 | -4.5300732e26      |
      | truncate |  |  |  |  |  | -109877676 | 1000000000000000000000000 | "__NULL__𒮢a\u{85}b冫領" | -80010437703.46602298721630380 | 1.4E-45            |
      | delete |  | "tx-41" | 1272017357634 | "null" | 9007199254740991 | 2147483647 | -70666401272553314300907127000675225317409082600827178002 | "*" | 0.600645008661 | 3.4028235e38       |
    And the source sends
      | op | transaction | snapshot transaction | snapshot ts_ms | _id: INT | 名前: BIG_INTEGER | "a.b": STRING | op: BIG_DECIMAL | "Full Name": FLOAT |
      | delete |  |  |  | 0 | 8990777434206755006252404 | "a\u{2028}bt\t+OK\r\nR" | -0.00 | 0                  |
      | insert |  | "1e3" | -1 | 123711197 | -2 | "v[1]" | null | -Infinity          |
      | delete |  | "9007199254740993" | 1386611813515 | -1529850799 | -688970309089005800008830777344507203003331 | ":a\u{2028}bß\\" | 0 | -0.0               |
      | delete |  |  |  | 1012397469 | 0 | null | -0.50080047300428074E-3 | -1.9670832e30      |
      | before |  |  |  | 1900642040 | -47603510018002 | "\u{7f}" | -418001007010.802 | -1.2019853e24      |
      | update | "1e3" | "007" |  | 1900642040 | -1 | "" | 0 | 1.9068751e-16      |
    Given the entity "customers" with the key "a.b"
    And the entity's schema is dbo
    When the source sends
      | op     | _id: LOCAL_DATE_TIME          | "a.b": STRING | payload: BYTE |
      | before | 0357-07-12T23:58:02.882604009 | null          | -1            |
      | update | 9999-12-31T13:59:27.350       | null          | -40           |
    Then the streams match the reference encoder

  Scenario: Case 147
    Given the settings
      | payloadLayout      | flat |
      | includeBeforeImage | true |
    And the entity "naïve" with the keys "id", "_id", "tenant"
    And the entity's schema is "Ünï.code"
    And the connection is cut after XADD 2
    When the source sends
      | op       | snapshot | transaction        | ts_ms         | z: SHORT | id: OFFSET_TIME          | "Full Name": STRING | _id: STRING  | tenant: LONG |
      | before   |          |                    |               | 327      | 10:15:00-08:00           | ""                  | "a\u{feff}b" | null         |
      | update   |          |                    |               | 28904    | 10:15:00-08:00           | "0"                 | "a\u{feff}b" | null         |
      | truncate | true     |                    |               | (absent) | (absent)                 | (absent)            | (absent)     | (absent)     |
      | insert   |          | "9007199254740993" | 1377302560401 | (absent) | 10:15:00.000000001-12:00 | (absent)            | "\u{0}true"  | 0            |
    Given the entity "a.b" with the keys "z", "10"
    When the source sends
      | op     | snapshot transaction | snapshot ts_ms | z: STRING | "say \"hi\"": ARRAY              | 10: BIG_INTEGER | MAXLEN: BIG_DECIMAL         | key: LOCAL_DATE_TIME        |
      | before |                      |                | ""        | [{}, DOUBLE 0.30000000000000004] | 0               | 31988810961368.010584143808 | 7170-12-03T10:29:05.5273007 |
      | update | "007"                | 1              | ""        | (absent)                         | 0               | (absent)                    | (absent)                    |
    Given the entity "naïve" with the keys "id", "_id", "tenant"
    And the entity's schema is "Ünï.code"
    When the source sends
      | op     | snapshot transaction | snapshot ts_ms | z: SHORT | id: OFFSET_TIME     | "Full Name": STRING           | _id: STRING | tenant: LONG |
      | before |                      |                | 0        | 21:34:25.4940-08:00 | "23.5010:15:00\u{7f}Ada\u{0}" | "23.50"     | 0            |
      | insert | "9007199254740993"   | 0              | -32768   | 21:34:25.4940-08:00 | "null\|{entity}%s"            | "23.50"     | 0            |
    Given the entity "a.b" with the keys "z", "10"
    When the source sends
      | op | snapshot transaction | snapshot ts_ms | z: STRING | "say \"hi\"": ARRAY | 10: BIG_INTEGER | MAXLEN: BIG_DECIMAL | key: LOCAL_DATE_TIME  |
      | delete | "tx-41" | 9007199254740991 | "%s" | [OTHER "42", LONG 4294967296, LONG 2414076103968341264, LOCAL_DATE_TIME 0001-01-01T22:22:51.100906] | 654004805008409000800718380050914008 | 0E-15 | 4276-10-13T12:00:00   |
      | insert |  |  | null | [{"a,b": [{_ops: LONG 1665072727865603129, 名前: LOCAL_DATE 0001-01-01, data: STRING "::"}], after: {" padded ": OFFSET_TIME 23:59:59.999999999-00:30, "a.b": FLOAT null}}] | -1 | 23.50 | null                  |
      | insert | "tx-41" |  | "23.50𑯁\u{1}</b>&amp;0" | (absent) | -200368496680360753676100006230266099904342460005470907 | (absent) | (absent)              |
      | insert |  |  | "," | [SHORT -434, [DOUBLE 4.9E-324, INT 135314016, []], {"say \"hi\"": {10: {}, "": DOUBLE -Infinity}}, BIG_INTEGER -1] | 4139585741800896883888108 | 0E+3 | 2024-02-29T02:15:15.1 |
    Then the streams match the reference encoder

  Scenario: Case 148
    Given the settings
      | jsonFieldName       | données |
      | metadataFieldPrefix | __      |
      | binaryEncoding      | hex     |
      | pipelineBatchSize   | 5       |
    And the entity "%s" with the key "z"
    And the entity's schema is ""
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | op: MAP | "😀": OTHER | "say \"hi\"": FLOAT | _Op: FLOAT | z: BIG_INTEGER                                            |
      | delete | "a \"b\" \\ü" |  |  |  | null | "123e4567-e89b-12d3-a456-426614174000" | null | 2.4670832e-19 | -6029060083076046454030117922691580908200090040063        |
      | before |  |  |  |  | {} | "42" | NaN | -7.2318832e-34 | 1000000000000000000000000                                 |
      | truncate | "007" | 1 |  |  | null | "" | -Infinity | 1 | 1000000000000000000000000                                 |
      | insert |  |  | "1e3" | 1055576654647 | {} | "123e4567-e89b-12d3-a456-426614174000" | 0 | 199498580000.0 | 760870057838638460655030000090072301010086259007083855809 |
      | before |  |  |  |  | {_nulls: BYTE -1, "a:b": OTHER "42"} | "123e4567-e89b-12d3-a456-426614174000" | -0.0 | NaN | 0                                                         |
      | update |  |  | "a \"b\" \\ü" | 1611331975302 | (absent) | (absent) | (absent) | (absent) | 0                                                         |
    And the server closes the idle connections
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | op: MAP | "😀": OTHER | "say \"hi\"": FLOAT | _Op: FLOAT | z: BIG_INTEGER              |
      | insert | true |  |  | "a \"b\" \\ü" |  | {_ops: SHORT -32768, name: {tenant: LOCAL_TIME 16:05:14.4232059}, MAXLEN: LOCAL_DATE 2763-04-01} | "POINT (1 2)" | -109170.57 | NaN | 1000000000000000000000000   |
      | update | true | "0/16B3748" | 1 |  |  | {} | null | -3.5722713e-18 | 5.087499e-9 | 0                           |
      | before |  |  |  |  |  | {z: [{payload: {" ": SHORT -20047, 2: DOUBLE 1.354582726658434e-187}}, LOCAL_DATE_TIME 1214-08-13T00:47:41.44101500, BIG_DECIMAL 3311852040318320550.8]} | "42" | 1.7524361e-37 | -0.0 | 1000000000000000000000000   |
      | update |  |  |  |  |  | {} | "123e4567-e89b-12d3-a456-426614174000" | null | 1 | 1000000000000000000000000   |
      | update | true |  |  | "1e3" | -1 | {a: DOUBLE null} | "" | -4.7968895e26 | 0 | -1                          |
      | insert |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | 900008285305126000709014010 |
      | before |  |  |  |  |  | {} | "123e4567-e89b-12d3-a456-426614174000" | 16777216 | 1 | -1                          |
      | update |  |  |  |  |  | {z: {" ": BYTE_ARRAY "", key: BIG_DECIMAL -2024701090302030653.60410445747068195088E+26, "back\\slash": BIG_DECIMAL -8194694039900090.300007804E-22}} | "NaN\\n{\"a\":1}名前" | -Infinity | null | -1                          |
    And the source sends
      | op       | snapshot | snapshot transaction | snapshot ts_ms | op: MAP  | "😀": OTHER | "say \"hi\"": FLOAT | _Op: FLOAT    | z: BIG_INTEGER                                            |
      | truncate |          | "007"                | 1117928310942  | (absent) | (absent)   | (absent)            | (absent)      | (absent)                                                  |
      | update   | true     |                      |                | {}       | null       | 0.1                 | -1.8965887e25 | 705917431740417053565049310780080081950097689000502006823 |
    Then the streams match the reference encoder

  Scenario: Case 149
    Given the settings
      | streamKeyTemplate  | ""             |
      | jsonFieldName      | "the \"body\"" |
      | nullValueMode      | SENTINEL       |
      | nullSentinel       | "∅"            |
      | binaryEncoding     | Base64         |
      | includeBeforeImage | false          |
      | emitMarkerEvents   | true           |
    And the entity "orders" with the key "_nulls_"
    When the source inserts
      | snapshot transaction | snapshot ts_ms   | _nulls_: INT |
      | "007"                | 9007199254740991 | 1179796828   |
    And the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | _nulls_: INT | z: STRING          | null: LOCAL_DATE |
      | insert |          |                    |               | "tx-41"              | 0              | 7            | "Z"                | 7386-04-05       |
      | before |          |                    |               |                      |                | 0            | "\""               | 2024-02-29       |
      | update | true     | "0/16B3748"        | -1            |                      |                | 0            | "\u{8}</b>&amp;:𝠯" | 2369-04-15       |
      | insert | true     |                    |               |                      |                | -2147483648  | "[1]"              | 6136-07-18       |
      | delete |          | "9007199254740993" | 1             | "007"                | 1              | -2147483648  | "庵\u{7f}"          | 7239-10-17       |
      | insert | true     | "tx-41"            | 1573614071989 |                      |                | -646481247   | "10:15:00"         | null             |
      | delete |          |                    |               |                      |                | 7            | "::"               | null             |
    And the source sends
      | op     | snapshot | transaction   | ts_ms | _nulls_: INT | z: STRING | null: LOCAL_DATE |
      | delete | true     |               |       | -1105647122  | "<now>"   | 0099-12-31       |
      | before |          |               |       | -279243825   | "1.0E7"   | null             |
      | update |          | "a \"b\" \\ü" | 1     | -279243825   | null      | 0001-01-01       |
    Given the entity "a.b" with the keys "key", "_op_"
    And the entity's schema is "Ünï.code"
    When the source sends
      | op       | transaction   | ts_ms            | snapshot transaction | key: STRING               | _op_: STRING |
      | delete   |               |                  |                      | "m"                       | "-0"         |
      | before   |               |                  |                      | "(absent)"                | null         |
      | insert   |               |                  |                      | "(absent)"                | null         |
      | insert   | "a \"b\" \\ü" | 0                |                      | "\u{10ffff}𐅾\u{8}名前\u{0}" | null         |
      | insert   | "007"         |                  |                      | "f:"                      | "a\u{c}b"    |
      | insert   |               |                  | "007"                | "\""                      | "a0"         |
      | before   |               |                  |                      | "a\u{2028}b"              | "a\u{85}b"   |
      | truncate | "a \"b\" \\ü" | 9007199254740991 |                      | "a\u{2028}b"              | "a\u{85}b"   |
    Then the streams match the reference encoder

  Scenario: Case 150
    Given the settings
      | streamKeyTemplate   | "{prefix}:{scope}:{collection}" |
      | metadataFieldPrefix | ""                              |
      | nullSentinel        | null                            |
      | binaryEncoding      | hex                             |
      | trimApproximate     | false                           |
    And the connection setting databaseName is "9"
    And the entity "a::b" with the keys "__op", "after"
    When the source sends
      | op       | snapshot | transaction   | ts_ms | __op: INT | after: BIG_INTEGER                     | null: LOCAL_DATE_TIME         |
      | insert   |          |               |       | -1        | -7460000902320980314086200101711454008 | 0001-01-01T02:15:15.1         |
      | before   |          |               |       | 1000      | 1000000000000000000000000              | 0001-01-01T20:07:37.730       |
      | update   | true     | "a \"b\" \\ü" | 0     | 1000      | 1000000000000000000000000              | 4656-09-08T02:15:15.1         |
      | update   |          |               |       | 751495415 | null                                   | 8404-06-21T23:59:59.999999999 |
      | truncate | true     | "null"        |       | (absent)  | (absent)                               | (absent)                      |
      | insert   |          |               |       | 218755490 | null                                   | 5566-10-19T18:30:49.350       |
    Given the entity "a\\b" with the key "key_"
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms   | key_: BYTE | MAXLEN: BYTE |
      | delete   |          | "null"      | 1504608371529 |                      |                  | -17        | (absent)     |
      | insert   |          | "null"      | 1642984825907 |                      |                  | -1         | 120          |
      | delete   | true     |             |               | "1e3"                | 9007199254740991 | 0          | 0            |
      | insert   |          |             |               |                      |                  | -21        | (absent)     |
      | truncate |          | "0/16B3748" |               | "a \"b\" \\ü"        |                  | (absent)   | (absent)     |
    Given the entity "a::b" with the keys "__op", "after"
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | __op: INT   | after: BIG_INTEGER   | null: LOCAL_DATE_TIME     |
      | insert |          |             |               | "1e3"                | 1797338939685  | 1788560055  | 18446744073709551616 | 0781-01-06T22:50:02       |
      | insert |          | "tx-41"     | 1134859671485 |                      |                | -1          | -9726005601          | 0001-01-01T03:01:42.07    |
      | before |          |             |               |                      |                | -1270462173 | 69510167             | 4567-05-25T13:48:15.920   |
      | update | true     |             |               |                      |                | -1270462173 | 69510167             | 1970-01-01T11:21:20.02570 |
    And the source sends
      | op       | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms   | __op: INT   | after: BIG_INTEGER                | null: LOCAL_DATE_TIME         |
      | before   |          |             |       |                      |                  | -1          | 18446744073709551616              | 2175-11-23T00:00:00           |
      | update   |          |             |       |                      |                  | -1          | 18446744073709551616              | 2024-02-29T07:46:55.09        |
      | before   |          |             |       |                      |                  | null        | 7                                 | 0311-07-09T10:15:00.000000001 |
      | update   |          |             |       | "tx-41"              | 9007199254740991 | null        | 7                                 | 5396-07-21T07:23:27           |
      | before   |          |             |       |                      |                  | 317173885   | null                              | 2024-02-29T02:15:15.1         |
      | truncate | true     | "null"      | 1     | "a \"b\" \\ü"        | 1393510895521    | 317173885   | null                              | 2024-12-30T05:01:32.44976     |
      | insert   |          |             |       |                      |                  | -2147483648 | 497002606790020096163323890751815 | 1970-01-01T02:15:15.1         |
      | before   |          |             |       |                      |                  | -1936711896 | 3084                              | 1969-12-31T12:00:00           |
      | update   |          |             |       |                      |                  | -1936711896 | 3084                              | 0653-04-07T10:15:00           |
    Then the streams match the reference encoder

  Scenario: Case 151
    Given the settings
      | payloadLayout             | FLAT   |
      | nullSentinel              | NULL   |
      | binaryEncoding            | Base64 |
      | trimApproximate           | true   |
      | trimStrategy              | MINID  |
      | trimMinIdRetentionSeconds | 3600   |
    And the connection setting databaseName is "4"
    And the server has only the user "svc@Corp%41" with the password "007"
    And the connection setting username is "svc@Corp%41"
    And the connection setting password is "007"
    And the entity "%s" with the keys "op", "名前"
    When the source sends
      | op | transaction | snapshot transaction | snapshot ts_ms | name: MAP | op: ARRAY | 名前: LONG             |
      | update |  |  |  | {amount: OFFSET_TIME null} | [{"a\|b": OFFSET_TIME 12:00:00Z}, BYTE_ARRAY null, LOCAL_DATE_TIME 0099-12-31T23:59:59.999999999, LONG 9223372036854775807] | 3258118094559134070  |
      | before |  |  |  | {"two\nlines": LOCAL_DATE 9999-12-31, amount: {amount: BIG_DECIMAL -44.4968466E+39, "Full Name": OFFSET_DATE_TIME null}} | [{data: STRING " ", "a\|b": LOCAL_DATE 1970-01-01, null: [BOOLEAN false]}, [[BIG_DECIMAL 27587350001309053661.486116690906023750, [], {}], BIG_INTEGER 93063068114114106020039900702028440393100724020, {}]] | 0                    |
      | update |  | "007" | 1 | null | [{data: STRING " ", "a\|b": LOCAL_DATE 1970-01-01, null: [BOOLEAN false]}, [[BIG_DECIMAL 27587350001309053661.486116690906023750, [], {}], BIG_INTEGER 93063068114114106020039900702028440393100724020, {}]] | 0                    |
      | insert |  | "007" | 1 | {amount: OFFSET_DATE_TIME 6074-07-20T00:00:00+05:30, " ": {}} | [LOCAL_DATE 0438-06-04, [OFFSET_TIME 00:00:00+05:45], {"a,b": LOCAL_TIME 04:49:38.002309, "two\nlines": [LONG 7930236285778670666]}] | -9223372036854775808 |
      | delete |  |  |  | (absent) | [OFFSET_TIME 18:14:46.73090498-12:00, OFFSET_TIME 10:15:00-08:00, [LOCAL_TIME 11:44:38.304100920, STRING "$1"], STRING " "] | -4937559161268260442 |
      | before |  |  |  | {payload: {amount: {}, payload: BIG_DECIMAL 0E+3, tenant: BYTE_ARRAY "BRk="}} | [BOOLEAN false, LOCAL_TIME 02:15:15.1] | 5842163902490145215  |
      | update | "007" |  |  | {} | [BOOLEAN false, LOCAL_TIME 02:15:15.1] | 5842163902490145215  |
      | before |  |  |  | {"": LONG -7755830184581420564, _nulls: [BIG_INTEGER 7, BYTE 127, SHORT -5045]} | [SHORT -29994, OFFSET_TIME 10:15:00-12:00, LONG -4124434376515728410, SHORT 7463] | -1                   |
      | truncate |  |  |  | {after: {naïve: {naïve: BIG_INTEGER -72, id: OFFSET_TIME 23:59:59.999999999-00:30}, _id: STRING null}} | [SHORT -29994, OFFSET_TIME 10:15:00-12:00, LONG -4124434376515728410, SHORT 7463] | -1                   |
    Then the streams match the reference encoder

  Scenario: Case 152
    Given the settings
      | payloadLayout      | json          |
      | nullValueMode      | OMIT_AND_LIST |
      | nullSentinel       | null          |
      | binaryEncoding     | HEX           |
      | includeBeforeImage | false         |
    And the entity "a\\b" with the key "_Op"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | id: OFFSET_DATE_TIME | _nulls: INT | _Op: LONG | op: BYTE_ARRAY | " padded ": MAP |
      | insert | "null" | -1 | "a \"b\" \\ü" | 2728-04-03T00:00:00-08:00 | 1968775927 | null | "AAA=" | {}              |
      | insert |  |  |  | 1582-10-10T23:59:59.999999999-12:00 | -982012154 | 9223372036854775807 | "SiN6/q3Qjtvv91Iqi1k3vPtJIFexCEp/YGerXixs8p+O8Kqc+hqRrRl7lSl+oVfkQv/UGvsmO2YPnu55hzSLErh2N4AkcRVz5mhNwDHOOCwOyi8Zph1yfc2PTZwq7+W1VgEsW23ixg==" | {}              |
      | insert | "007" | 1331309669157 |  | null | null | -7443008944311864307 | "TM1E" | {}              |
      | insert |  |  |  | null | null | null | "siw=" | null            |
      | truncate | "null" |  |  | (absent) | (absent) | (absent) | (absent) | (absent)        |
      | before |  |  |  | 6786-03-07T11:58:47.2797065+05:45 | -722136773 | 5492928513446183191 | "" | {}              |
      | update |  |  |  | null | 893705850 | 5492928513446183191 | "+/+/" | {}              |
    And the source inserts
      | transaction | ts_ms | snapshot transaction | snapshot ts_ms | id: OFFSET_DATE_TIME | _nulls: INT | _Op: LONG | op: BYTE_ARRAY | " padded ": MAP                                           |
      | "tx-41" | 1 |  |  | null | 1 | 9223372036854775807 | null | {a: FLOAT Infinity, naïve: INT 1118675559, " ": DOUBLE 0} |
      | |  | "0/16B3748" | -1 | 1969-12-31T12:25:57+14:00 | -877826070 | 9223372036854775807 | null | {_ops: {}, "Full Name": BOOLEAN true}                     |
      | "0/16B3748" | 1647687703086 |  |  | (absent) | (absent) | -1 | (absent) | (absent)                                                  |
    Given the connection is cut after XADD 5
    When the source sends
      | op | snapshot transaction | snapshot ts_ms | id: OFFSET_DATE_TIME | _nulls: INT | _Op: LONG | op: BYTE_ARRAY | " padded ": MAP                                              |
      | before |  |  | 7502-04-20T12:00:00+01:00 | 2067996503 | 10000000 | "" | {tenant: LONG -1, a: LOCAL_TIME null}                        |
      | update |  |  | 8617-11-23T11:31:59.071055+05:30 | 7 | 10000000 | "HA==" | {}                                                           |
      | delete |  |  | 8707-06-13T10:15:00.000000001+01:00 | -1603452301 | null | "/w==" | {}                                                           |
      | delete | "a \"b\" \\ü" | 1 | (absent) | (absent) | null | (absent) | (absent)                                                     |
      | insert |  |  | 1969-12-31T10:15:00.000000001+01:00 | 2147483647 | 4294967296 | "+/+/" | {__op: LOCAL_DATE_TIME 1812-06-26T15:29:12, naïve: [OFFSET_DATE_TIME 1582-10-10T16:34:12.8000504+14:00, OFFSET_TIME 06:40:49Z, LOCAL_DATE 0130-10-21, DOUBLE -1.5141746762515041e57]} |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent) | (absent)                                                     |
    And the source sends
      | op | transaction | ts_ms | id: OFFSET_DATE_TIME | _nulls: INT | _Op: LONG | op: BYTE_ARRAY | " padded ": MAP                                              |
      | before |  |  | 1969-12-31T10:15:00.000000001Z | 1449778129 | 1767569103079331024 | "" | {"Full Name": {"a\|b": [LONG 2903595480633898802]}, before: OTHER "a\u{c}b", _ops: DOUBLE -3.4735373180417233e295} |
      | update | "a \"b\" \\ü" | 1879881998151 | 9999-12-31T23:59:59.999999999+00:00 | 2053320531 | 1767569103079331024 | "bnVsbA==" | {" ": {data: {key: OFFSET_DATE_TIME 9655-02-27T21:35:01+05:30, amount: DOUBLE 3.0684624075313333e-35, op: FLOAT -8.067938e32}, op: OFFSET_DATE_TIME 0361-09-13T23:59:59.999999999+05:45, "": [LOCAL_TIME 22:27:18.803079005, SHORT 32767]}} |
    Then the streams match the reference encoder

  Scenario: Case 153
    Given the settings
      | streamKeyTemplate | "all changes" |
      | payloadLayout     | JSON          |
      | nullValueMode     | sentinel      |
      | nullSentinel      | NULL          |
      | binaryEncoding    | BASE64        |
      | emitMarkerEvents  | false         |
      | trimApproximate   | true          |
      | pipelineBatchSize | 5             |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "{x}" with the keys "__proto__", "__op"
    And the entity's schema is dbo
    When the source sends
      | op     | transaction   | ts_ms | before: OFFSET_TIME | __proto__: STRING | "a.b": STRING | __op: INT | amount: LOCAL_DATE_TIME | "two\nlines": DOUBLE | _key: INT |
      | before |               |       | 19:02:14.60209070Z  | "Z"               | ""            | null      | 2024-02-29T00:00:00     | -Infinity            | (absent)  |
      | update | "a \"b\" \\ü" | 0     | 00:00:00-03:30      | "Z"               | "[1]"         | null      | null                    | null                 | 1         |
    Then the streams match the reference encoder

  Scenario: Case 154
    Given the settings
      | streamKeyPrefix     | "{tag}"       |
      | payloadLayout       | JSON          |
      | metadataFieldPrefix | __            |
      | nullValueMode       | OMIT_AND_LIST |
      | binaryEncoding      | HEX           |
      | includeBeforeImage  | true          |
      | trimStrategy        | MAXLEN        |
      | trimMaxLen          | 2147483647    |
    And the entity "say \"hi\"" with the keys "after", "a.b"
    And the entity's schema is ""
    And the entity's pipelineBatchSize is 1
    And the connection is cut after XADD 1
    When the source sends
      | op     | transaction | ts_ms            | after: LONG | __op: ARRAY                | "a.b": LONG          |
      | before |             |                  | null        | [LONG 2401755624075007813] | -3521575906184038533 |
      | insert | "007"       | 9007199254740991 | null        | [INT 2147483647]           | -3521575906184038533 |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | after: LONG | __op: ARRAY | "a.b": LONG          |
      | before |  |  |  |  |  | -9223372036854775808 | [LOCAL_DATE_TIME 9576-04-07T13:20:47.468269, DOUBLE null, BIG_INTEGER null] | null                 |
      | update |  |  |  | "null" | 1474782911220 | -9223372036854775808 | null | null                 |
      | before |  |  |  |  |  | -9223372036854775808 | [BOOLEAN null, OFFSET_DATE_TIME 2024-12-30T12:26:30.522036589-12:00] | 4294967296           |
      | update |  |  |  | "tx-41" | 0 | -9223372036854775808 | [] | 4294967296           |
      | insert | true |  |  |  |  | null | null | 9223372036854775807  |
      | before |  |  |  |  |  | 9007199254740993 | [LOCAL_DATE_TIME 9999-12-31T04:10:39, BIG_DECIMAL 7569439998768108.0299006, {after: []}, {before: [INT -2147483648, LONG 10000000, {z: BYTE -1, "back\\slash": OFFSET_TIME 10:55:57.27-00:30, "two\nlines": LOCAL_TIME null}, [LONG 8370555975014507763]], __proto__: INT 2147483647}] | -9223372036854775808 |
      | update |  |  |  | "9007199254740993" | 1545494248307 | 9007199254740993 | null | -9223372036854775808 |
      | insert |  |  |  |  |  | -5835199389401395777 | [FLOAT 2.6212181e20, {"a:b": INT 1, key: DOUBLE 0}] | -5298702729346482317 |
      | insert |  | "9007199254740993" | 1718521572127 |  |  | -9223372036854775808 | [FLOAT null, LOCAL_TIME 01:56:44.001704] | null                 |
    Given the connection is cut before XADD 1
    When the source inserts
      | transaction | ts_ms            | after: LONG          | __op: ARRAY | "a.b": LONG          |
      | "null"      | 9007199254740991 | -3481752010974270757 | []          | -9223372036854775808 |
    Given XADD 1 is answered with the error "NOPERM this user has no permissions to run the 'xadd' command"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | after: LONG | __op: ARRAY | "a.b": LONG          |
      | truncate |  | "tx-41" |  |  |  | (absent) | (absent) | (absent)             |
      | delete |  |  |  |  |  | 684712733537954512 | [DOUBLE null, [[LOCAL_DATE 4182-04-17, LONG 884726718651473318, FLOAT 1], INT null, BYTE 34, LOCAL_DATE 2958-10-07], BOOLEAN null] | -1                   |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent)             |
      | insert | true | "9007199254740993" | -1 |  |  | 8386617381613409251 | [LOCAL_TIME 02:24:24] | 10000000             |
      | insert | true |  |  | "0/16B3748" | -1 | -9223372036854775808 | [BIG_DECIMAL 0, LONG -5201492073492788013, INT -1, LOCAL_DATE 0001-01-01] | -7061184855510396208 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 155
    Given the settings
      | streamKeyPrefix | "app:v1" |
    And the server has only the user "naïve" with the password "s3cret"
    And the connection setting username is "naïve"
    And the connection setting password is "s3cret"
    And the key "app:v1:Ünï.code:orders" holds a string
    And the entity "orders" with the key "Full Name"
    And the entity's schema is "Ünï.code"
    And the key mapping
      | prefix | "$1" |
    When the source sends
      | op     | transaction | ts_ms | snapshot transaction | 名前: LOCAL_TIME     | "Full Name": LONG    | after: FLOAT  |
      | before |             |       |                      | 10:15:00.000000001 | -5527278977574941807 | 16777216      |
      | update |             |       |                      | 14:15:23.8         | -5527278977574941807 | 2.8493914e-11 |
      | before |             |       |                      | 10:15:00           | -315943782529909834  | -Infinity     |
      | insert | "1e3"       | -1    | "null"               | 10:15:00           | -315943782529909834  | 16777216      |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 157
    Given the settings
      | payloadLayout     | json     |
      | nullValueMode     | SENTINEL |
      | nullSentinel      | null     |
      | binaryEncoding    | BASE64   |
      | trimApproximate   | false    |
      | pipelineBatchSize | 5        |
    And the entity "Order Items" with the key "_ops"
    When the source sends
      | op     | _ops: LONG |
      | delete | -1         |
    Given the entity "a\\b" with the key "op"
    And the entity's schema is shop
    When the source sends
      | op     | transaction | ts_ms         | op: INT | "a,b": INT | _transaction: INT |
      | before |             |               | 7       | -1         | (absent)          |
      | update | "null"      | 1839230348044 | 7       | null       | 1                 |
    Then the streams match the reference encoder

  Scenario: Case 158
    Given the settings
      | payloadLayout      | FLAT     |
      | nullValueMode      | SENTINEL |
      | nullSentinel       | ""       |
      | includeBeforeImage | true     |
    And replies arrive one byte at a time
    And the entity "%s" with the keys "a", "z"
    And the entity's pipelineBatchSize is 1
    When the source inserts
      | _op_: DOUBLE | payload: STRING | _nulls_: BYTE_ARRAY | a: BIG_INTEGER | tenant: ARRAY | z: INT |
      | 0.1 | "a" | "q83v" | 304481295070039606014456 | [{naïve: [BOOLEAN false, LOCAL_TIME 12:00:00], "say \"hi\"": LOCAL_DATE null, " ": OFFSET_DATE_TIME 5546-09-04T00:00:00+01:00}, BOOLEAN true] | null   |
    Then the write fails
    Given the entity "$1" with no key
    When the source inserts
      | transaction        | null: LOCAL_TIME | z: MAP                                          | "Full Name": BIG_DECIMAL | naïve: OFFSET_TIME    | __op: STRING | a: OFFSET_TIME |
      | "9007199254740993" | null             | {name: BYTE_ARRAY "w50=", id: [{}, DOUBLE 100]} | -0.6800                  | 10:29:07.095048+14:00 | "\n名前ಭ8"     | null           |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 159
    Given the settings
      | jsonFieldName       | "the \"body\"" |
      | metadataFieldPrefix | ""             |
      | nullValueMode       | SENTINEL       |
      | nullSentinel        | " "            |
      | binaryEncoding      | HEX            |
      | trimApproximate     | true           |
      | pipelineBatchSize   | 2147483647     |
      | trimMaxLen          | 0              |
    And the server has only the user "naïve" with the password "007"
    And the connection setting username is "naïve"
    And the connection setting password is "007"
    And the entity "$1" with the key "_nulls"
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op | snapshot | transaction | ts_ms | null: LONG | _nulls: INT | tenant: LOCAL_DATE_TIME | "two\nlines": MAP | "*": MAP | _Op: DOUBLE             |
      | delete |  | "a \"b\" \\ü" | 1 | -1 | 7 | null | {__op: BIG_DECIMAL -0.092002500059E+15, " ": [LOCAL_DATE 6190-04-06, LOCAL_DATE null, {"back\\slash": [], _ops: STRING "\|\u{7f}"}, SHORT 12815]} | {amount: LOCAL_TIME 11:34:32.0020711, "Full Name": OTHER "123e4567-e89b-12d3-a456-426614174000", name: {key: FLOAT 1.2842631e23}} | 1e+23                   |
      | insert |  | "1e3" | 1169521700296 | 2895346365569625685 | 842119569 | 1380-09-12T08:13:29.938 | {" padded ": BIG_DECIMAL 23.50} | {_id: BIG_INTEGER null, a: {before: LOCAL_DATE_TIME 6179-11-04T10:15:00}} | 1.2287424361367715e284  |
      | update |  | "007" | 1 | 4294967296 | 751830817 | 9999-12-31T00:00:00 | {op: {}} | {"*": SHORT 0, "": OTHER "123e4567-e89b-12d3-a456-426614174000", before: BIG_INTEGER 1577001490360440002353578969650510508686050208504033426430} | 1e-7                    |
      | insert | true | "a \"b\" \\ü" |  | -3275428783106093707 | -2147483648 | 3421-09-23T10:15:00 | {2: BIG_DECIMAL -0.1009304, "two\nlines": BYTE_ARRAY "nsDjVw=="} | {} | -2.1542026703467303e187 |
      | before |  |  |  | 9223372036854775807 | 2107736314 | 2024-02-29T18:18:09.021800115 | {id: BIG_INTEGER 0, 10: OFFSET_DATE_TIME 9999-12-31T10:15:00+00:00} | {_nulls: BYTE_ARRAY "/w=="} | 4.9E-324                |
      | update |  |  |  | (absent) | 2107736314 | (absent) | (absent) | (absent) | (absent)                |
    Then the streams match the reference encoder

  Scenario: Case 160
    Given the settings
      | streamKeyTemplate | ""     |
      | binaryEncoding    | base64 |
    And the connection setting databaseName is "7"
    And the entity "t" with the keys "key", "MAXLEN", "amount"
    When the sink connects
    And the server closes the idle connections
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _ops: STRING | _id: LOCAL_TIME | " padded ": LOCAL_DATE_TIME | "a,b": FLOAT | key: BIG_INTEGER | "a.b": LOCAL_DATE | MAXLEN: INT | amount: LOCAL_DATE_TIME       |
      | delete |  | "a \"b\" \\ü" |  |  |  | (absent) | (absent) | (absent) | (absent) | -7451 | (absent) | null | 4887-03-01T20:30:20.1038      |
      | insert | true |  |  | "null" | 1827336972289 | "J__NULL__007" | 22:51:28 | 1051-01-07T00:00:00 | -2.280626e36 | -2608710200609010934201 | 0099-12-31 | -481009911 | 9447-05-05T22:37:03.4818      |
      | delete |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | 0 | (absent) | -1 | 2024-02-29T00:00:00           |
      | delete | true |  |  |  |  | "" | 01:50:43.305532400 | 2024-12-30T10:00:48.008800637 | Infinity | 64456008022826725063450080659038117610190081043 | 9999-12-31 | 0 | 1582-10-10T18:55:54.030947100 |
      | delete |  |  |  |  |  | "1.0E7" | 05:17:41.087020 | 1065-11-18T23:59:59.999999999 | 1.8697692e37 | null | 0392-04-09 | -1165925630 | null                          |
      | before |  |  |  |  |  | "" | 21:32:36.40568 | 2024-12-30T21:28:06.26 | 0.1 | -1 | 5917-05-15 | 1 | 2024-02-29T10:15:00.000000001 |
      | update |  | "a \"b\" \\ü" | 1972442811946 | "1e3" | 1135242343259 | ":" | 18:27:26.63 | 2092-07-20T02:15:15.1 | -1.79279e22 | -1 | 1582-10-10 | 1 | 2024-02-29T10:15:00.000000001 |
    Given the entity "naïve" with the key "ID"
    And the entity's schema is shop
    And the entity's streamKey is " "
    And the entity's pipelineBatchSize is 4
    When the server closes the idle connections
    And the source sends
      | op | snapshot transaction | snapshot ts_ms | ID: INT | key: LONG | id: OFFSET_DATE_TIME | name: ARRAY                                                  |
      | insert | "007" | 1775407924099 | -241208022 | 10000000 | 9999-12-31T23:59:59.999999999+00:00 | [INT 774334014]                                              |
      | insert |  |  | null | 9223372036854775807 | 3411-09-12T02:15:15.1+01:00 | [{"two\nlines": BYTE -128, ID: OFFSET_TIME 04:35:27.690+01:00}, DOUBLE 0, FLOAT -0.0] |
      | insert |  |  | 7 | null | 1969-12-31T10:15:00.000000001+00:00 | null                                                         |
      | insert |  |  | -1236463930 | null | 0099-12-31T10:58:03.90+00:00 | [BOOLEAN false, INT 1624387853, LONG 10000000, DOUBLE null]  |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent)                                                     |
    Given the entity "t" with the keys "key", "MAXLEN", "amount"
    And XADD 1 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source sends
      | op | transaction | snapshot transaction | snapshot ts_ms | _ops: STRING | _id: LOCAL_TIME | " padded ": LOCAL_DATE_TIME | "a,b": FLOAT | key: BIG_INTEGER | "a.b": LOCAL_DATE | MAXLEN: INT | amount: LOCAL_DATE_TIME       |
      | truncate |  | "tx-41" | 1858807423517 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                      |
      | before |  |  |  | "" | 18:21:42 | 9851-03-23T12:00:00 | 398.04758 | 7 | 7631-07-08 | 2147483647 | 2024-12-30T08:59:52.330457811 |
      | update | "1e3" |  |  | "10:15:00" | null | 0912-04-25T12:00:00 | 1.0E7 | 7 | 3619-11-06 | 2147483647 | 2024-12-30T08:59:52.330457811 |
    Then the write fails
    Given the entity "" with the key "*"
    And the entity's schema is ""
    And the entity's pipelineBatchSize is 4
    And the key mapping
      | prefix    | "$1" |
      | separator | "\|" |
    When the source sends
      | op     | transaction   | ts_ms         | snapshot transaction | "back\\slash": OTHER                   | "*": LONG            |
      | delete |               |               |                      | "Z"                                    | 4294967296           |
      | before |               |               |                      | "a\u{1f}b"                             | 9007199254740993     |
      | insert |               |               |                      | "123e4567-e89b-12d3-a456-426614174000" | 9007199254740993     |
      | before |               |               |                      | "123e4567-e89b-12d3-a456-426614174000" | 8978055022535177710  |
      | update | "a \"b\" \\ü" | 0             | "null"               | "NaN"                                  | 8978055022535177710  |
      | insert | "0/16B3748"   | 1211533237285 |                      | "123e4567-e89b-12d3-a456-426614174000" | -9223372036854775808 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 161
    Given the settings
      | nullValueMode    | SENTINEL |
      | nullSentinel     | "\\N"    |
      | binaryEncoding   | BASE64   |
      | emitMarkerEvents | false    |
      | trimStrategy     | none     |
    And the connection setting databaseName is "11"
    And the server has only the user "app" with the password "p@ss:/?# \"é"
    And the connection setting username is "app"
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "%s" with the key "_Op"
    And the entity's schema is "$0"
    When the source sends
      | op     | snapshot | transaction        | _Op: INT   | id: BIG_DECIMAL    | "Full Name": LOCAL_DATE |
      | before |          |                    | 1071402906 | 0E+3               | 0099-12-31              |
      | update |          | "9007199254740993" | 1071402906 | -854.008500895720  | 3838-12-20              |
      | delete |          | "null"             | null       | 103.26557560082608 | 1970-01-01              |
      | insert |          |                    | null       | (absent)           | (absent)                |
      | delete |          |                    | 1472127353 | 0E+3               | 6397-05-16              |
      | insert | true     |                    | 1000       | null               | 0622-09-20              |
    Then the streams match the reference encoder

  Scenario: Case 162
    Given the settings
      | metadataFieldPrefix | "m "   |
      | nullSentinel        | null   |
      | binaryEncoding      | HEX    |
      | includeBeforeImage  | true   |
      | trimStrategy        | MaxLen |
      | trimMaxLen          | 2      |
    And the entity "a.b" with no key
    And the entity's schema is "$0"
    And the key mapping
      | prefix    | "ü:" |
      | suffix    | END  |
      | separator | "-"  |
    When the source sends
      | op     | transaction        | ts_ms         | key: ARRAY                              | "a:b": OTHER    | "😀": BIG_INTEGER      |
      | insert | "null"             | 1395886345783 | []                                      | "*\u{10ffff}*"  | 187431043030770472727 |
      | delete | "9007199254740993" | -1            | [LOCAL_DATE 9970-10-09, INT -148515643] | "\|{}(absent)렂" | 7                     |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | key: ARRAY | "a:b": OTHER | "😀": BIG_INTEGER                                           |
      | insert |  |  |  |  | [OFFSET_DATE_TIME 4251-03-07T12:51:34.80020901+05:45, [[INT 1, LOCAL_TIME 10:15:00, DOUBLE -2.5793297062959317e23, {}], STRING ":", OTHER "\\", {}]] | "POINT (1 2)" | 7                                                          |
      | before |  |  |  |  | [[], LOCAL_DATE_TIME 6969-07-13T12:06:40.193000, LOCAL_DATE 4074-10-25] | "İ<now>" | -60414121202020500010903350007688006870200049840040        |
      | update |  |  |  |  | [{_op: BOOLEAN false, _ops: {_ops: LONG 3015924776311589128, name: DOUBLE 0, "a:b": OFFSET_DATE_TIME 9290-07-23T00:00:00+05:45}}, BYTE null, LOCAL_TIME 08:06:27.9826, [SHORT 12473]] | "" | 798490725878300281060054157507176507809905070349722150     |
      | delete |  |  |  |  | [INT -2147483648, BYTE_ARRAY "jQ==", LOCAL_DATE_TIME 7140-10-03T08:58:13.100] | "POINT (1 2)" | 610041441838310058                                         |
      | before |  |  |  |  | [LOCAL_DATE 1969-12-31] | "42" | 930030086500286081096886224056879547004541                 |
      | update | "tx-41" | 9007199254740991 | "1e3" | 0 | [FLOAT -1.6011013e-9, FLOAT 3013324.5, {名前: FLOAT 0}, [BIG_DECIMAL 0, INT 751911816, {"": BYTE 115}, {"say \"hi\"": [INT 175962094, OFFSET_TIME 23:59:59.999999999-12:00, INT -813285170, LOCAL_DATE_TIME 0099-12-31T23:59:59.999999999]}]] | " a\u{85}bˮ\"" | 507590063061084759450060257770049040000211027              |
      | insert |  |  | "a \"b\" \\ü" | -1 | (absent) | (absent) | (absent)                                                   |
      | before |  |  |  |  | [] | "\u{1}" | 0                                                          |
      | update |  |  |  |  | [{}, BIG_INTEGER 200039420936500110070820641405000538404343961406032100940] | "</b>&amp;\|שלום\u{7f}" | 9470655120166716507970405354410500876019800465246060030550 |
    Given the entity "Order Items" with the key "before"
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op       | transaction        | ts_ms         | MAXLEN: FLOAT | tenant: BYTE | before: STRING |
      | delete   | "007"              |               | (absent)      | (absent)     | ""             |
      | truncate |                    |               | (absent)      | (absent)     | (absent)       |
      | before   |                    |               | -4.131769e37  | -1           | "\\nڙ:"        |
      | update   | "null"             | 1095056686254 | (absent)      | (absent)     | "\\nڙ:"        |
      | before   |                    |               | -1.7991084e24 | -108         | ""             |
      | update   |                    |               | -2.0014675e22 | 78           | ""             |
      | before   |                    |               | 1.1225882     | 58           | "\n"           |
      | update   | "9007199254740993" |               | 1.0E7         | 0            | "\n"           |
      | before   |                    |               | 1.4E-45       | -128         | "😀"            |
      | insert   |                    |               | 0.1           | 127          | "😀"            |
    Given the entity "a.b" with no key
    And the entity's schema is "$0"
    And the key mapping
      | prefix    | "ü:" |
      | suffix    | END  |
      | separator | "-"  |
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | key: ARRAY | "a:b": OTHER | "😀": BIG_INTEGER                                  |
      | insert |  |  | "0/16B3748" | 9007199254740991 | (absent) | (absent) | (absent)                                          |
      | delete | true |  | "null" | -1 | [{"": STRING " (absent)\n", _ops: LOCAL_DATE_TIME 2024-12-30T12:00:00}, LOCAL_DATE_TIME 2024-12-30T00:30:27.630, INT 1000, {_nulls: INT null, name: BOOLEAN true}] | "POINT (1 2)" | 7                                                 |
      | before |  |  |  |  | [LOCAL_DATE_TIME 9206-01-27T21:08:33, SHORT -5987, BIG_INTEGER 18446744073709551616] | "123e4567-e89b-12d3-a456-426614174000" | -15660                                            |
      | update |  |  |  |  | [STRING "a\r\n'", [[], [DOUBLE -2.7618337570278165e287], {"": OFFSET_DATE_TIME 1880-03-01T10:15:00Z}], [FLOAT -8.523275e-10, LOCAL_DATE_TIME 9999-12-31T10:15:00, BYTE 0]] | "POINT (1 2)" | 49407094846591611168010107905055                  |
      | before |  |  |  |  | [{" padded ": BYTE_ARRAY "qncJMrzcUw=="}, INT 7] | null | 8053905537300089114004260182638942035952843288092 |
      | update |  |  |  |  | [LOCAL_TIME 23:59:59.999999999, OTHER null] | "\r\n𝠊:\u{8}" | null                                              |
      | before |  |  |  |  | [[LOCAL_DATE_TIME 1969-12-31T02:15:15.1, DOUBLE 1.1788537036217808e259]] | "null" | 7                                                 |
      | update |  |  |  |  | null | "42" | -1                                                |
      | delete |  | "null" | "0/16B3748" |  | (absent) | (absent) | (absent)                                          |
    Then the streams match the reference encoder

  Scenario: Case 163
    Given the settings
      | streamKeyPrefix           | "{tag}"    |
      | streamKeyTemplate         | ""         |
      | payloadLayout             | json       |
      | metadataFieldPrefix       | ""         |
      | nullSentinel              | NULL       |
      | pipelineBatchSize         | 2147483647 |
      | trimStrategy              | MINID      |
      | trimMinIdRetentionSeconds | 86400      |
    And the connection setting databaseName is "10"
    And the entity "t" with the keys "a", "after"
    And the entity's schema is "Ünï.code"
    And the connection is cut before XADD 1
    When the source sends
      | op     | payload: BYTE | a: BIG_INTEGER                                 | after: STRING | " padded ": INT | "*": OFFSET_TIME | snapshot: INT |
      | before | -1            | 5709337186520202003254037700440709059507006005 | "\u{8}\u{0}"  | 2147483647      | null             | (absent)      |
      | update | null          | 5709337186520202003254037700440709059507006005 | "\u{8}\u{0}"  | null            | null             | (absent)      |
      | delete | 64            | 809                                            | "é"          | 0               | null             | 1             |
    Then the streams match the reference encoder

  Scenario: Case 164
    Given the settings
      | streamKeyPrefix           | "ü $1\\"   |
      | streamKeyTemplate         | "{entity}" |
      | payloadLayout             | JSON       |
      | binaryEncoding            | base64     |
      | includeBeforeImage        | false      |
      | emitMarkerEvents          | false      |
      | pipelineBatchSize         | 3          |
      | trimStrategy              | minid      |
      | trimMinIdRetentionSeconds | 2592000    |
    And the connection setting databaseName is "6"
    And the entity "a.b" with the key "naïve"
    And the entity's schema is dbo
    When the source sends
      | op | transaction | ts_ms | payload: ARRAY | _op: BIG_INTEGER | naïve: LONG          |
      | insert | "007" |  | [BYTE 127, FLOAT 1.487322e36] | null | null                 |
      | before |  |  | [LOCAL_DATE 1582-10-10] | 580172994112042000196652681002130202793701000229783010 | -6648028036673035146 |
      | update |  |  | [{data: [], op: MAP null, after: LOCAL_DATE 9054-09-26}] | 5020076023990592043315031 | -6648028036673035146 |
      | delete | "null" | 1 | [LOCAL_DATE 0788-06-19] | -1001945380014020732707400074662547280002800059046137255 | -4003174858730834390 |
      | insert |  |  | [{"two\nlines": LONG 3657838766043647709}, LOCAL_DATE_TIME 1969-12-31T12:00:00, STRING "a\u{1f}b"] | 1000000000000000000000000 | 0                    |
      | insert |  |  | null | 991000052250208520570050627830475602087900451440539 | 10000000             |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | payload: ARRAY | _op: BIG_INTEGER | naïve: LONG          |
      | delete |  |  |  | "tx-41" | 1 | [{" ": BYTE_ARRAY "", payload: {"a,b": OFFSET_DATE_TIME 5701-01-19T12:00:00Z, name: BYTE -1, "😀": BOOLEAN false}}, DOUBLE 1.0E7, STRING "true", {"*": [LONG 9223372036854775807, OFFSET_TIME 15:40:37.906-08:00, LOCAL_TIME 14:33:31.051545]}] | 0 | 10000000             |
      | insert | true |  |  | "1e3" | -1 | [BYTE null, {after: SHORT 14058}, [{}, {" padded ": DOUBLE 5.29420053941202e-127, op: {z: OFFSET_DATE_TIME 1582-10-10T20:40:48.300-03:30, id: BYTE_ARRAY "lAx8IvM="}, ID: SHORT -32768}, LOCAL_TIME 10:15:00, LOCAL_TIME 00:00:00]] | 858005787 | -1                   |
      | before |  |  |  |  |  | [INT -943683987, {ID: DOUBLE -Infinity}, BIG_INTEGER null] | null | -6592486404369195948 |
      | update |  | "007" | 1272705648210 |  |  | [] | -300753067900450052271904900670039603419005605044508782814206 | -6592486404369195948 |
      | delete |  | "null" | 1379660218737 | "1e3" | 0 | null | -10154 | -1703223058687754829 |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent)             |
    Given the connection is cut before XADD 3
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | payload: ARRAY | _op: BIG_INTEGER | naïve: LONG          |
      | delete |  |  |  |  | [DOUBLE 1.7830206313341099e-242] | -1 | 9223372036854775807  |
      | insert |  | "null" | -1 | "1e3" | [{_id: {_op: {"back\\slash": OTHER "007"}, "say \"hi\"": BYTE_ARRAY "bnVsbA=="}}, BYTE_ARRAY "bnVsbA=="] | 1000000000000000000000000 | 4294967296           |
      | update | true |  |  |  | [] | -4061400003045953046707109 | 10000000             |
      | before |  |  |  |  | [] | -62059381340390 | -1479253052446363891 |
      | update | true |  |  |  | [{"back\\slash": LONG -9223372036854775808, " padded ": {"": FLOAT 0.1}}] | -1 | -1479253052446363891 |
    Then the streams match the reference encoder

  Scenario: Case 165
    Given the settings
      | payloadLayout     | Json           |
      | jsonFieldName     | "the \"body\"" |
      | binaryEncoding    | HEX            |
      | emitMarkerEvents  | true           |
      | trimApproximate   | true           |
      | pipelineBatchSize | 2              |
    And the server has only the user "naïve" with the password "s3cret"
    And the connection setting username is "naïve"
    And the connection setting password is "s3cret"
    And the entity "%s" with the keys "Full Name", "MAXLEN", "*"
    And XADD 3 is answered with the error "ERR the stream is unwell"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "Full Name": BIG_INTEGER | MAXLEN: BYTE_ARRAY | "*": STRING | _ops: STRING | "two\nlines": ARRAY | amount: LOCAL_TIME |
      | update |  |  | "null" | 0 | 820016003096600617599334640 | "tmPN4gc=" | "+OK\r\nപ'" | "\|a\u{feff}b" | [] | 01:04:29.0         |
      | truncate | "a \"b\" \\ü" | 0 |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)           |
      | insert |  |  |  |  | -80003828 | "LplcJw==" | null | "\n" | [LOCAL_TIME 12:00:00, [LOCAL_DATE 8596-09-10, BYTE_ARRAY "q83v"], BYTE_ARRAY "q83v"] | 22:00:02.496092    |
      | insert |  |  |  |  | null | "" | "İ" | "4</b>&amp;" | [SHORT -8442] | 00:39:41.18386638  |
      | before |  |  |  |  | -31049090046629070850300 | "ILkbdfQ=" | null | "::" | [[BOOLEAN true, {amount: [DOUBLE 3.923177993650431e-295, OFFSET_TIME 21:05:27.5203-08:00]}, BIG_DECIMAL -0.10, OFFSET_DATE_TIME 6156-10-28T10:11:14.0+00:00], {ID: {}, "a\|b": [BYTE -128, [INT 0, OTHER "$1é\r\n", BIG_INTEGER -6003670344], {"back\\slash": LOCAL_TIME 23:59:59.999999999, "two\nlines": LONG 0}]}, LOCAL_TIME 00:00:00] | 07:48:34.1         |
      | insert |  |  |  |  | -31049090046629070850300 | "ILkbdfQ=" | null | "NULL(absent)" | [[[OTHER "POINT (1 2)", OFFSET_DATE_TIME 9999-12-31T12:00:00-12:00, OTHER "42"], BYTE_ARRAY "uKU9xWO9XAIdBGt60+MEwwzh7v5vec7zkJRK/AGO6RFbVCRHMiccsjdUPwxDQPTSAeDKVZt8X6AelomIp8lPx0DhJMNqWGNQAfLfeRIm20j3JPmvBlwN3ZJS4Es=", [OFFSET_DATE_TIME null, BIG_INTEGER 322836042477567314000100009800300103139304272902928646601006], [[STRING "\u{10ffff}촗a\u{1f}b{\"a\":1}"], LOCAL_DATE_TIME 0307-07-17T02:15:15.1, [BYTE_ARRAY "/w==", STRING "+OK\r\n", LOCAL_DATE_TIME 3737-08-25T10:15:00.000000001, INT 1], []]], DOUBLE 7.305306838984173e-37, INT 0] | 02:15:15.1         |
      | insert | "a \"b\" \\ü" | -1 | "0/16B3748" |  | 18446744073709551616 | "bnVsbA==" | "\r\n" | "" | [SHORT -1, BYTE_ARRAY "Gg=="] | 23:59:59.999999999 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 166
    Given the settings
      | binaryEncoding     | Base64 |
      | includeBeforeImage | true   |
      | pipelineBatchSize  | 5      |
      | trimStrategy       | MaxLen |
      | trimMaxLen         | 1      |
    And the entity "a::b" with no key
    And the entity's schema is "Ünï.code"
    And the key mapping
      | prefix    | "ü:" |
      | suffix    | END  |
      | separator | "::" |
    When the source sends
      | op | transaction | "a,b": ARRAY | key: OFFSET_DATE_TIME | _op_: ARRAY | payload: BIG_INTEGER | _Op: LOCAL_DATE_TIME          |
      | before |  | [] | 2429-10-03T13:25:39.00954520+01:00 | [FLOAT null, {payload: LOCAL_DATE_TIME 9999-12-31T00:00:00}, [DOUBLE 1.0E7]] | -77420070606010016622231336 | 9999-12-31T13:33:04.07        |
      | insert |  | [BOOLEAN false, [{"*": {data: OFFSET_TIME 23:59:59.999999999-03:30}, a: {after: FLOAT null, _Op: INT 0}}, {"😀": INT 2147483647, "a.b": {null: BYTE_ARRAY "AA==", 10: BIG_INTEGER -500805567500009000193030500}}], {}] | null | [] | null | 0099-12-31T01:48:01.705800    |
      | insert | "0/16B3748" | [{" padded ": [{tenant: LOCAL_DATE 1969-12-31}, LONG 154199709974798346, SHORT -25499, DOUBLE -0.0], op: {2: FLOAT 0.1, amount: [], a: {}}}, LONG -1, []] | null | null | null | 2535-08-15T23:59:59.999999999 |
    Given the entity "naïve" with the key "_id"
    And the entity's streamKey is ""
    When the source sends
      | op | snapshot | op: STRING | id: BYTE_ARRAY | _id: BIG_INTEGER | 10: STRING | "say \"hi\"": INT | tenant: INT |
      | before |  | "a(absent)'" | "lpfImQ==" | 7 | "+OK\r\n" | 1000 | 2147483647  |
      | update | true | "\u{8}" | "donZEuLYj5ZfMHWSW31rqSyGQVJ3Xwmz0+OpmrwpW1iCs6DbxD85Hx5eYftFOgsPaqgBAIbdt1uPUPLrmo3DQTvGw8u6PPmnUwcFo4zTtsnXf/7W6zWV9UjFSjiVmorWDDmICQMYXpybZ0PjnEtHTSGFi/aGIsOV" | 7 | "/" | null | -196066803  |
    Given the entity "{x}" with the keys "_op_", "a", "data"
    And the entity's schema is " "
    When the source sends
      | op     | _op_: BIG_INTEGER    | a: INT | "a\|b": MAP | data: LOCAL_TIME   |
      | before | 18446744073709551616 | 0      | {}          | 23:59:59.999999999 |
      | update | 18446744073709551616 | 0      | {}          | 23:59:59.999999999 |
    Then the streams match the reference encoder

  Scenario: Case 167
    Given the settings
      | streamKeyPrefix           | "ü $1\\"      |
      | nullValueMode             | omit_and_list |
      | binaryEncoding            | BASE64        |
      | trimApproximate           | true          |
      | trimStrategy              | MINID         |
      | trimMinIdRetentionSeconds | 2147483647    |
      | payloadLayout             | JSON          |
      | jsonFieldName             | " "           |
    And the entity "{x}" with the key "naïve"
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op     | snapshot | transaction        | ts_ms         | _ops: SHORT | _op: STRING                   | name: BYTE_ARRAY | before: FLOAT | naïve: INT | _entity: INT |
      | delete | true     | "9007199254740993" | 1285920272419 | -1          | "<now>Ada__NULL__\u{1b}[31mİ" | "pdQeZ+E="       | 0.1           | null       | 1            |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 168
    Given the settings
      | binaryEncoding | hex    |
      | trimStrategy   | MAXLEN |
      | trimMaxLen     | 2      |
    And the server has only the user "naïve" with the password "p@ss:/?# \"é"
    And the connection setting username is "naïve"
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "say \"hi\"" with the keys "payload", "op"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | "two\nlines": OFFSET_TIME | _Op: STRING | payload: LONG | " padded ": OFFSET_DATE_TIME | op: DOUBLE | "say \"hi\"": STRING | ID: ARRAY | _nulls_: STRING |
      | delete | "1e3" |  |  | 20:13:40.500809+00:00 | "\"" | -807390996515736286 | 9959-12-09T17:11:09.343047-00:30 | null | "\\" | [[{"a:b": LONG -9223372036854775808, "say \"hi\"": STRING "\\u0041"}, [INT -1597061443, BOOLEAN true, BOOLEAN false, BOOLEAN null], LOCAL_DATE_TIME 1969-12-31T11:56:51.40300046, LOCAL_TIME 16:29:42.01]] | "ß"             |
      | update |  |  |  | 12:00:00+05:45 | "true" | 4411433251616669395 | 2024-12-30T04:46:12.705-08:00 | 1.4905868859785322e-255 | "" | [LOCAL_DATE 1970-01-01, {}, FLOAT 1.0E7, []] | ":İ"            |
      | truncate |  |  | "0/16B3748" | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)        |
      | delete | "a \"b\" \\ü" | 0 |  | null | "" | -9223372036854775808 | 0588-08-24T20:04:47.367837659+00:00 | 4.9E-324 | "" | [] | "+OK\r\n{}"     |
    Given the entity "$1" with the key "say \"hi\""
    And the entity's streamKey is ""
    And the entity's pipelineBatchSize is 4
    And the key mapping
      | prefix    | ADR  |
      | separator | "::" |
    When the source sends
      | op | snapshot | transaction | snapshot transaction | "say \"hi\"": STRING | "Full Name": STRING | 10: MAP | "😀": BOOLEAN | after: BYTE |
      | delete | true |  |  | "*" | "{}" | null | false | -128        |
      | before |  |  |  | "a0null{}{\"a\":1}" | null | {"a,b": [], " ": {}} | false | null        |
      | update |  |  | "0/16B3748" | "a0null{}{\"a\":1}" | null | {"Full Name": LONG 0, payload: BIG_DECIMAL 67990.350373086806660} | null | null        |
      | delete | true |  | "007" | "\"" | ":" | {__proto__: SHORT 25043, _nulls: [[SHORT 0, BIG_DECIMAL -0.183000005064010, BIG_DECIMAL 7E+3, OTHER "42"]]} | false | 0           |
      | insert |  | "9007199254740993" | "null" | "Z" | "{\"a\":1}" | {} | null | -103        |
    Then the streams match the reference encoder

  Scenario: Case 169
    Given the settings
      | nullValueMode      | OMIT_AND_LIST |
      | nullSentinel       | NULL          |
      | binaryEncoding     | hex           |
      | includeBeforeImage | true          |
      | pipelineBatchSize  | 3             |
    And the entity "a.b" with the keys "_nulls_", "amount"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a.b": MAP | _nulls_: BIG_INTEGER | amount: INT | op: STRING                    |
      | before |  |  |  |  | {name: LOCAL_TIME 18:14:51} | 3020080450035800609000294665050800197680905978310333210360 | -1549565754 | "\u{1b}[31ma\u{a0}b"          |
      | update |  |  | "007" | 9007199254740991 | (absent) | 3020080450035800609000294665050800197680905978310333210360 | -1549565754 | (absent)                      |
      | insert | "1e3" | 9007199254740991 |  |  | {MAXLEN: BYTE 21} | null | -1301425209 | "\|a\u{feff}b\u{0}a\u{2028}b" |
    Then the streams match the reference encoder

  Scenario: Case 170
    Given the settings
      | binaryEncoding    | HEX |
      | pipelineBatchSize | 1   |
    And the server has only the user "app" with the password "s3cret"
    And the connection setting username is "app"
    And the connection setting password is "s3cret"
    And the entity "say \"hi\"" with the key "back\\slash"
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | " padded ": LOCAL_DATE | "say \"hi\"": INT | 名前: LOCAL_DATE_TIME           | "back\\slash": LONG |
      | update |          | "0/16B3748" |               | "0/16B3748"          | 7765-01-25             | -2147483648       | 3501-04-11T17:27:58.10        | null                |
      | insert |          |             |               |                      | 2024-02-29             | 2147483647        | null                          | 9052717060323420150 |
      | update |          |             |               |                      | 0940-04-25             | 7                 | 1970-01-01T23:59:59.999999999 | null                |
      | delete |          | "null"      | 1009923315249 |                      | (absent)               | (absent)          | (absent)                      | 8816878196016677514 |
      | insert | true     |             |               |                      | 1970-01-01             | null              | 4829-12-19T21:32:12.06530605  | 4294967296          |
    And the source sends
      | op     | snapshot | transaction   | ts_ms | snapshot transaction | snapshot ts_ms | " padded ": LOCAL_DATE | "say \"hi\"": INT | 名前: LOCAL_DATE_TIME           | "back\\slash": LONG  |
      | insert |          |               |       | "1e3"                | 0              | (absent)               | (absent)          | (absent)                      | 0                    |
      | delete | true     |               |       |                      |                | 8336-11-26             | 1144628241        | 8006-04-26T12:00:00           | 0                    |
      | before |          |               |       |                      |                | 9999-12-31             | -1519505706       | 0001-01-01T12:00:00           | -5283322113110390882 |
      | update |          |               |       |                      |                | 9567-02-24             | -1824235029       | 3099-04-28T10:15:00.000000001 | -5283322113110390882 |
      | before |          |               |       |                      |                | 1969-12-31             | null              | 0099-12-31T02:15:15.1         | 9223372036854775807  |
      | update |          |               |       |                      |                | 2772-08-06             | 2147483647        | 2444-12-24T21:17:33.9047      | 9223372036854775807  |
      | delete |          | "a \"b\" \\ü" | 1     | "tx-41"              |                | 2849-01-21             | null              | 1540-02-03T12:00:00           | 0                    |
    Then the streams match the reference encoder

  Scenario: Case 172
    Given the settings
      | streamKeyPrefix   | cdc                         |
      | streamKeyTemplate | "{collection}-{collection}" |
      | nullSentinel      | " "                         |
      | binaryEncoding    | hex                         |
      | pipelineBatchSize | 1000                        |
    And the entity "Order Items" with the key "a.b"
    And the entity's schema is "Ünï.code"
    And XADD 2 is answered with the error "READONLY You can't write against a read only replica."
    When the source sends
      | op     | snapshot transaction | snapshot ts_ms | MAXLEN: BIG_DECIMAL      | "a.b": LONG         |
      | before |                      |                | 297060680799632168.16570 | 1728494625572469980 |
      | insert | "1e3"                | 1228704893099  | 0E+3                     | 1728494625572469980 |
      | insert |                      |                | 7000.00                  | 3059312626374777444 |
      | before |                      |                | null                     | 9007199254740993    |
      | update |                      |                | (absent)                 | 9007199254740993    |
    Then the write fails
    Given the entity "%s" with the key "_id"
    And the entity's schema is "Ünï.code"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | null: ARRAY | "two\nlines": BYTE | _id: LONG | "a.b": BIG_DECIMAL | z: MAP | "say \"hi\"": BYTE | _op_: MAP                                |
      | before |  |  |  |  | [BOOLEAN false] | 108 | 397600361229382613 | -0.1700288660604320 | {"a:b": [[LOCAL_TIME 04:14:22.539823, LONG -9223372036854775808], [OFFSET_DATE_TIME 1582-10-10T02:15:15.1+05:30, SHORT -3329, {}], OFFSET_TIME 01:49:03.224440+05:45]} | 127 | {"say \"hi\"": BYTE 119, " padded ": {}} |
      | update |  |  |  |  | null | null | 397600361229382613 | 0.0000001 | {" ": STRING "NULL", "a.b": {"a\|b": DOUBLE NaN}} | -128 | {名前: LONG 8708715000646168862}           |
      | truncate |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                 |
      | insert |  | "9007199254740993" | 1804175048248 | "007" | [{a: INT 1536035991, " ": OFFSET_TIME 23:59:59.999999999+01:00}, BIG_DECIMAL null, SHORT 32767, [BYTE_ARRAY "1g==", STRING "::\u{7f}$a\u{85}b"]] | 102 | 9223372036854775807 | 0.0000001 | {"": [LOCAL_DATE 0001-01-01, SHORT -12015], naïve: {"a:b": [LONG -5792815362971194547, LOCAL_DATE_TIME 1269-11-20T22:34:03.019405, [SHORT -28493, INT -1777133730], BIG_DECIMAL 4050802105207356202661.88681370327], before: DOUBLE 2.627435971266862e-76}} | 8 | {}                                       |
      | before |  |  |  |  | [[[[[[[[[LOCAL_TIME 18:44:04.62]]]]]]]]] | 127 | 9194523929667916409 | 7000.00 | {__proto__: {before: DOUBLE -Infinity}, "two\nlines": {"": INT 7, z: INT null}} | 3 | null                                     |
      | update |  |  |  |  | [] | 0 | 9194523929667916409 | 0.00630720629262600355E+8 | {data: BYTE -95, "😀": DOUBLE 100, " padded ": LOCAL_DATE 5332-04-02} | 74 | {}                                       |
      | truncate | true | "1e3" | 1875871200395 |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                 |
      | insert |  | "007" | 1 |  | [] | -128 | 2381331681441203402 | -0.00 | {tenant: BYTE_ARRAY "B55MrwE=", 名前: INT 1} | null | {}                                       |
    Then the streams match the reference encoder

  Scenario: Case 173
    Given the settings
      | streamKeyTemplate     | "{entity}" |
      | payloadLayout         | JSON       |
      | metadataFieldPrefix   | " "        |
      | pipelineBatchSize     | 1          |
      | sourceChangeRetention | 7          |
    And the entity "a\\b" with the key "2"
    And the entity's schema is " "
    When the source sends
      | op | transaction | ts_ms | MAXLEN: OFFSET_TIME | "a:b": OTHER | _id: ARRAY | amount: DOUBLE | before: ARRAY | 2: BIG_INTEGER                            |
      | delete |  |  | 10:15:00.000000001-03:30 | "POINT (1 2)" | null | null | [LOCAL_TIME 10:15:00.000000001, BYTE_ARRAY "ofM=", BOOLEAN null] | 67203605508706113050775870072154080864070 |
      | insert | "1e3" | 9007199254740991 | 15:11:31.2303+00:00 | "42" | [INT 7, DOUBLE 1.3498283344626991e-17, MAP null] | 1e+23 | [{_ops: STRING "{}", before: BYTE -69}, [{}, OFFSET_TIME null, FLOAT -3.6146355e-16, []], SHORT -6967, LOCAL_DATE_TIME 1970-01-01T01:41:47.550] | -95680                                    |
    Then the streams match the reference encoder

  Scenario: Case 174
    Given the settings
      | streamKeyTemplate  | "{scope}" |
      | includeBeforeImage | true      |
      | emitMarkerEvents   | false     |
      | pipelineBatchSize  | 1         |
    And the entity "t" with the keys "say \"hi\"", "__proto__"
    When the source sends
      | op       | "say \"hi\"": STRING | __proto__: OFFSET_TIME   |
      | insert   | "\\"                 | 02:15:15.1-00:30         |
      | insert   | ""                   | 23:59:59.999999999+05:45 |
      | truncate | (absent)             | (absent)                 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 175
    Given the settings
      | nullSentinel   | "<nil>" |
      | binaryEncoding | hex     |
      | trimMaxLen     | -1      |
    And the entity "表" with the key "after"
    And the entity's schema is "Ünï.code"
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | tenant: SHORT | data: LOCAL_DATE | "😀": OFFSET_DATE_TIME               | after: LONG          | _snapshot: INT |
      | insert |          | "9007199254740993" | 1462489697367 |                      | 32009         | 2213-08-23       | 0001-01-01T10:15:00.000000001-12:00 | 3235879778428970602  | (absent)       |
      | delete |          |                    |               |                      | 0             | null             | 2024-02-29T02:15:15.1Z              | -2305455301514674243 | (absent)       |
      | insert | true     |                    |               | "007"                | (absent)      | (absent)         | (absent)                            | -1753152554224215176 | 1              |
      | before |          |                    |               |                      | 5610          | 1970-01-01       | 6476-10-24T10:15:00.000000001-08:00 | 4294967296           | (absent)       |
      | update |          | "0/16B3748"        |               |                      | -8650         | 7412-04-05       | 2024-02-29T02:15:15.1-08:00         | 4294967296           | (absent)       |
      | insert |          |                    |               |                      | 32767         | 1970-01-01       | 0001-01-01T00:00:00-08:00           | -7586872044593858371 | (absent)       |
    Then the write fails
    When the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | tenant: SHORT | data: LOCAL_DATE | "😀": OFFSET_DATE_TIME            | after: LONG          |
      | insert |          | "0/16B3748" |       |                      | -31721        | 1582-10-10       | 9999-12-31T00:00:00-00:30        | 4294967296           |
      | before |          |             |       |                      | -1            | 1564-02-15       | 6680-08-19T23:59:59.999999999Z   | 555168905237148149   |
      | update |          | "tx-41"     | 0     | "tx-41"              | 21634         | 5983-12-09       | 2024-02-29T09:12:35.122900-12:00 | 555168905237148149   |
      | insert | true     |             |       |                      | 32767         | 2024-12-30       | 9999-12-31T07:23:18.05609-03:30  | 4294967296           |
      | delete |          |             |       |                      | 0             | 1582-10-10       | null                             | 9007199254740993     |
      | before |          |             |       |                      | 0             | 2447-08-14       | 2024-12-30T00:00:00+00:00        | 128082225596009451   |
      | update |          |             |       |                      | -32768        | 6064-02-11       | null                             | 128082225596009451   |
      | insert | true     |             |       |                      | 32767         | 4135-04-23       | 5950-12-21T11:02:34.4Z           | -9223372036854775808 |
    Then the streams match the reference encoder

  Scenario: Case 176
    Given the settings
      | nullValueMode     | omit_and_list |
      | trimApproximate   | false         |
      | pipelineBatchSize | 2147483647    |
    And the entity "t" with the key "a.b"
    And the entity's schema is ""
    When the source sends
      | op       | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | name: LOCAL_DATE_TIME | "a.b": LONG         | _Op: BYTE_ARRAY |
      | insert   | true     |                    |               | "007"                | 1561421083045  | 2024-02-29T20:23:00   | 2530251637880880073 | null            |
      | delete   |          | "9007199254740993" | 1994039751368 |                      |                | 1582-10-10T00:00:00   | 9223372036854775807 | "2XbgUQ=="      |
      | insert   |          | "null"             | 1807951211060 | "a \"b\" \\ü"        |                | 1970-01-01T12:00:00   | -1                  | "/w=="          |
      | update   |          | "0/16B3748"        | 1361022036219 |                      |                | null                  | -179929764283998016 | "AA=="          |
      | truncate |          | "9007199254740993" | 1792911503388 |                      |                | (absent)              | (absent)            | (absent)        |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | name: LOCAL_DATE_TIME | "a.b": LONG | _Op: BYTE_ARRAY                                              |
      | before |  |  |  |  | 1360-06-18T02:15:15.1 | null | "SRr9qbZ5zXwXnai47meY0NwFbCpV1XhHaNoteLXgPIWsCVuw7hGeBM8lOV8EMJvHxbRhRcQ+gLh4mTwH3hYBrcofyFc3B8PHnK8aKF9NumyEaFv7p/Akeo0vpplRMmjAtCm/XD1VwZaz1V2GzMLOxAkwoUgWpYKu5flllxE=" |
      | update | true | "0/16B3748" | 1812101122906 |  | 2846-05-22T07:17:45.00720 | null | "jIIpM9Fr"                                                   |
      | before |  |  |  |  | null | -1613574519158843995 | "AA=="                                                       |
      | update |  |  |  | "null" | 6862-08-25T02:15:15.1 | -1613574519158843995 | "bnVsbA=="                                                   |
      | insert |  |  |  |  | 1582-10-10T02:15:15.1 | 10000000 | "/w=="                                                       |
      | before |  |  |  |  | 0099-12-31T10:15:00 | -5552067805261609319 | "wBgesnje/A=="                                               |
      | insert |  |  |  |  | 2312-10-21T13:44:59.52044163 | -5552067805261609319 | "AAA="                                                       |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | name: LOCAL_DATE_TIME | "a.b": LONG | _Op: BYTE_ARRAY                                              |
      | insert | true | "007" |  | "tx-41" |  | 1582-10-10T02:15:15.1 | 2451745043978852010 | "+/+/"                                                       |
      | before |  |  |  |  |  | 0673-12-25T13:27:22.2 | -3038081556283899554 | "/w=="                                                       |
      | update |  |  |  | "0/16B3748" | 1547849927267 | 2931-02-16T12:00:00 | -3038081556283899554 | ""                                                           |
      | before |  |  |  |  |  | 1970-01-01T12:00:00 | -4481788547806077570 | "nDzoGJrENxOnvtX38i/AqCfAJzo8BFFuxxdeK/C3RsF9Wiuc09QCWJpG4x57ewlIRv/X2WGHsocUbhzrDniMdN18V5nCuSk=" |
      | insert |  |  |  |  |  | 0001-01-01T19:38:45.0100040 | -4481788547806077570 | "UpxVxw=="                                                   |
      | before |  |  |  |  |  | 2024-02-29T06:21:05.813003 | 5818695712489822326 | "ZzexbM5Z"                                                   |
      | update | true | "0/16B3748" | 1356222416265 |  |  | 3765-08-21T00:45:28.00 | 5818695712489822326 | "dFZcDwrOPXBIcDrFlz/MYuUxusrcWw60UUNoNrZT5S1Iun10S1iwOMJU0/brvMiHlHn+pOdkm3le0f60Qq5vA/zdgYb6I2pL" |
      | before |  |  |  |  |  | 7149-04-13T02:15:15.1 | 809947518874415870 | "AAA="                                                       |
      | update | true | "007" | 1448498512050 | "a \"b\" \\ü" | 1 | null | 809947518874415870 | "/w=="                                                       |
    And the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | name: LOCAL_DATE_TIME        | "a.b": LONG         | _Op: BYTE_ARRAY |
      | insert   |          | "007"       |               |                      |                | 6513-02-07T13:38:33.00802546 | null                | ""              |
      | truncate | true     |             |               |                      |                | (absent)                     | (absent)            | (absent)        |
      | insert   | true     | "null"      | 1507762031180 | "0/16B3748"          | 0              | 6124-11-25T12:00:00          | null                | "AA=="          |
      | before   |          |             |               |                      |                | 1452-05-25T12:47:52.7        | 0                   | "EcqMBg=="      |
      | update   | true     |             |               |                      |                | 5020-10-26T22:30:36.03       | 0                   | "dnGp"          |
      | delete   |          |             |               |                      |                | 6769-05-14T00:00:00          | 4260816739284236097 | "AA=="          |
    Then the streams match the reference encoder

  Scenario: Case 177
    Given the settings
      | streamKeyTemplate   | "all changes" |
      | metadataFieldPrefix | ""            |
    And the connection setting databaseName is "9"
    And the entity "naïve" with the keys "名前", "naïve"
    When the source sends
      | op     | snapshot | transaction | snapshot transaction | snapshot ts_ms | "😀": STRING  | tenant: BIG_INTEGER   | 名前: LONG             | naïve: LOCAL_TIME | after: LONG          |
      | before |          |             |                      |                | ""           | 643099773828529623053 | 0                    | 16:57:50.3208     | -331414465698455431  |
      | update |          |             | "007"                | 0              | "a\u{a0}b\\" | 7                     | 0                    | 16:57:50.3208     | -6635629411010820164 |
      | delete | true     | "null"      |                      |                | "*"          | -91728501059650096    | -9223372036854775808 | 02:15:15.1        | -9223372036854775808 |
    Then the streams match the reference encoder

  Scenario: Case 178
    Given the settings
      | streamKeyPrefix    | "{tag}"    |
      | jsonFieldName      | données    |
      | includeBeforeImage | true       |
      | trimApproximate    | false      |
      | pipelineBatchSize  | 5          |
      | trimStrategy       | MaxLen     |
      | trimMaxLen         | 2147483647 |
    And the entity "{x}" with the key "😀"
    And the entity's schema is dbo
    When the source sends
      | op       | transaction        | ts_ms         |
      | truncate | "9007199254740993" | 1986043752539 |
    Given the entity "orders" with the key "_ops"
    When the source sends
      | op | transaction | ts_ms | 2: ARRAY | _ops: LONG | a: LOCAL_TIME | data: MAP                                                    |
      | insert | "a \"b\" \\ü" |  | [STRING ""] | null | 18:06:23.209 | {name: {名前: SHORT -1}, null: {"😀": [{z: FLOAT 0.1}], _id: BIG_INTEGER 18446744073709551616}, before: LOCAL_DATE 7765-01-19} |
      | delete |  |  | (absent) | -4897763076863136689 | (absent) | (absent)                                                     |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent)                                                     |
      | before |  |  | [STRING "é", BIG_DECIMAL 23.50, SHORT -1] | 4431217864000164549 | 02:15:15.1 | {}                                                           |
      | update |  |  | [STRING "é", BIG_DECIMAL 23.50, SHORT -1] | 4431217864000164549 | 02:15:15.1 | {}                                                           |
      | before |  |  | [[{"Full Name": [STRING "\u{0}"]}]] | -9223372036854775808 | 02:15:15.1 | {"say \"hi\"": [{名前: BYTE 15, 10: {10: BIG_INTEGER -80527050400920186137070360686, z: INT 2147483647, " ": BIG_DECIMAL 7000.00}, "": {"say \"hi\"": OTHER "ፀשלום\\"}}, OFFSET_TIME 02:15:15.1+05:45]} |
      | update | "1e3" | -1 | [[{"Full Name": [STRING "\u{0}"]}]] | -9223372036854775808 | 02:15:15.1 | {"say \"hi\"": [{名前: BYTE 15, 10: {10: BIG_INTEGER -80527050400920186137070360686, z: INT 2147483647, " ": BIG_DECIMAL 7000.00}, "": {"say \"hi\"": OTHER "ፀשלום\\"}}, OFFSET_TIME 02:15:15.1+05:45]} |
    Then the streams match the reference encoder

  Scenario: Case 179
    Given the settings
      | streamKeyTemplate | " "  |
      | payloadLayout     | Json |
      | nullSentinel      | NULL |
      | binaryEncoding    | hex  |
    And the entity "表" with the key "Full Name"
    And the entity's schema is dbo
    And the key mapping
      | prefix    | ADR |
      | separator | "." |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "*": OFFSET_TIME | "say \"hi\"": OTHER | "Full Name": BIG_INTEGER | after: BYTE |
      | update |  |  |  |  |  | 16:14:08.05+14:00 | "42" | 18446744073709551616 | 60          |
      | before |  |  |  |  |  | 10:08:31.00209+00:00 | "::" | null | 41          |
      | update |  | "0/16B3748" | 1 |  |  | 02:47:07.6600093-08:00 | "\u{8}" | null | null        |
      | insert | true |  |  | "a \"b\" \\ü" | 1043544368994 | (absent) | (absent) | 0 | (absent)    |
      | truncate |  | "0/16B3748" | 1949827402096 |  |  | (absent) | (absent) | (absent) | (absent)    |
      | insert |  | "0/16B3748" | -1 |  |  | null | "123e4567-e89b-12d3-a456-426614174000" | 1342 | null        |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "*": OFFSET_TIME | "say \"hi\"": OTHER | "Full Name": BIG_INTEGER | after: BYTE |
      | insert |  | "null" |  |  |  | (absent) | (absent) | 18446744073709551616 | (absent)    |
      | delete |  | "a \"b\" \\ü" | -1 |  |  | 17:44:09.8-08:00 | null | -120090050306070441035200302998804730004707331434017 | 127         |
      | insert |  |  |  | "0/16B3748" | 9007199254740991 | 10:15:00+01:00 | "42" | 7 | null        |
      | insert |  |  |  |  |  | 00:00:00+05:30 | "POINT (1 2)" | -7080851016302509320809165024429101806068367006107825007 | null        |
      | insert | true |  |  | "1e3" | 0 | 02:15:15.1-08:00 | null | null | null        |
      | delete |  |  |  | "1e3" | -1 | 03:31:04.67Z | "POINT (1 2)" | 0 | -79         |
    And the source sends
      | op     | snapshot | "*": OFFSET_TIME | "say \"hi\"": OTHER | "Full Name": BIG_INTEGER | after: BYTE |
      | insert | true     | null             | null                | 18446744073709551616     | -49         |
      | insert | true     | (absent)         | (absent)            | 707230300246             | (absent)    |
      | delete | true     | null             | "POINT (1 2)"       | null                     | 127         |
      | before |          | 00:00:00+01:00   | ""                  | 4                        | 127         |
      | insert | true     | 10:15:00+05:30   | null                | 4                        | -128        |
    And the source sends
      | op     | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | "*": OFFSET_TIME         | "say \"hi\"": OTHER | "Full Name": BIG_INTEGER | after: BYTE |
      | insert | "007"       |               |                      |                | 23:59:59.999999999+00:00 | ""                  | 18446744073709551616     | -113        |
      | before |             |               |                      |                | null                     | ""                  | 10730863866050930682079  | -81         |
      | update | "007"       | 1977607507921 |                      |                | (absent)                 | (absent)            | 10730863866050930682079  | (absent)    |
      | before |             |               |                      |                | 20:13:34.0-08:00         | "42"                | -1                       | -89         |
      | update |             |               | "tx-41"              | 1048000394743  | 00:59:50.470923790-08:00 | "POINT (1 2)"       | -1                       | 33          |
    Then the streams match the reference encoder

  Scenario: Case 180
    Given the settings
      | nullValueMode   | SENTINEL |
      | nullSentinel    | "∅"      |
      | trimApproximate | false    |
      | trimStrategy    | none     |
    And the connection setting databaseName is "9"
    And the entity "表" with the keys "z", "back\\slash"
    When the source sends
      | op | snapshot | transaction | ts_ms | z: OFFSET_DATE_TIME | "a:b": MAP | null: BOOLEAN | 10: STRING | "back\\slash": LONG  |
      | before |  |  |  | 0536-11-22T12:00:00-00:30 | {} | false | "Z" | null                 |
      | insert |  | "007" |  | 0536-11-22T12:00:00-00:30 | {} | true | null | null                 |
      | delete |  |  |  | 9999-12-31T10:30:06.373-00:30 | {"say \"hi\"": SHORT -2267, data: INT 1000, "a:b": LONG 4294967296} | false | "NaN" | 10000000             |
      | delete |  |  |  | 1969-12-31T10:15:00.000000001+00:00 | null | null | "</b>&amp;" | -4616825275047610444 |
      | before |  |  |  | 7197-09-19T03:40:14.30300+14:00 | {tenant: BOOLEAN false, "say \"hi\"": STRING "%séNULL", _op: LOCAL_TIME 10:15:00.000000001} | false | null | 10000000             |
      | update |  | "007" | 1668453086136 | 7197-09-19T03:40:14.30300+14:00 | (absent) | (absent) | (absent) | 10000000             |
      | before |  |  |  | 0099-12-31T02:15:15.1+14:00 | null | true | "*" | -8543129190440593465 |
      | update |  |  |  | 0099-12-31T02:15:15.1+14:00 | (absent) | (absent) | (absent) | -8543129190440593465 |
      | delete | true | "0/16B3748" |  | 5353-12-08T10:15:00.000000001+14:00 | {before: [LONG 9223372036854775807, {"": OFFSET_TIME 14:58:47-03:30, "*": DOUBLE 0.1}, BIG_INTEGER -1, LOCAL_DATE 9715-08-25], "two\nlines": BIG_INTEGER 7} | true | "ࣄ뇤a\u{a0}b" | 10000000             |
    And the source sends
      | op       | snapshot transaction | snapshot ts_ms | _keys: INT | z: OFFSET_DATE_TIME                 | "a:b": MAP                | null: BOOLEAN | 10: STRING            | "back\\slash": LONG |
      | before   |                      |                | (absent)   | 3546-04-05T23:59:59.999999999-08:00 | {名前: BIG_DECIMAL 7000.00} | true          | "ßoAda23.50"          | 9223372036854775807 |
      | update   |                      |                | (absent)   | 3546-04-05T23:59:59.999999999-08:00 | {key: SHORT 32767}        | false         | "a\u{2028}b{\"a\":1}" | 9223372036854775807 |
      | truncate | "0/16B3748"          | 1              | 1          | (absent)                            | (absent)                  | (absent)      | (absent)              | (absent)            |
    Then the streams match the reference encoder

  Scenario: Case 181
    Given the settings
      | metadataFieldPrefix       | " "      |
      | nullValueMode             | SENTINEL |
      | nullSentinel              | " "      |
      | binaryEncoding            | Base64   |
      | emitMarkerEvents          | false    |
      | trimApproximate           | false    |
      | trimStrategy              | MINID    |
      | trimMinIdRetentionSeconds | 2592000  |
    And the entity "a\\b" with the key "10"
    And the entity's schema is ""
    And the connection is cut after XADD 2
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | null: MAP | 10: LONG | a: OFFSET_TIME | "two\nlines": BIG_DECIMAL | "a,b": OTHER     |
      | insert |  | "0/16B3748" | 1376890044535 | "tx-41" | 1565544064512 | (absent) | 10000000 | (absent) | (absent) | (absent)         |
      | before |  |  |  |  |  | {__op: BIG_DECIMAL 0E-15, _id: LOCAL_TIME 02:33:05.040, "a\|b": LOCAL_TIME 22:52:49.1000} | -216133796517012353 | 07:16:31.90905305+05:45 | 0E-15 | "a\u{85}b\t\t"   |
      | update |  |  |  |  |  | (absent) | -216133796517012353 | (absent) | (absent) | (absent)         |
      | insert |  | "1e3" | -1 |  |  | {"a,b": LOCAL_DATE 9999-12-31, payload: BIG_INTEGER null, op: FLOAT -5.5152326} | -1 | 02:15:15.1-00:30 | 23.50 | "__NULL__"       |
      | before |  |  |  |  |  | {null: [{_op: FLOAT -381005400000000.0, "Full Name": []}, [{payload: LOCAL_DATE_TIME null}, OFFSET_DATE_TIME 9725-08-07T02:15:15.1Z, LOCAL_DATE_TIME 1582-10-10T23:59:59.999999999], LOCAL_TIME null], "say \"hi\"": BOOLEAN false, "*": FLOAT -5.719647e33} | 9223372036854775807 | 19:16:48.9019230+05:45 | 0.00711084 | " "              |
      | insert | true | "007" |  |  |  | (absent) | 9223372036854775807 | (absent) | (absent) | (absent)         |
      | before |  |  |  |  |  | {"say \"hi\"": {op: SHORT 32767, tenant: {}}, name: OTHER "+OK\r\n</b>&amp;\n名前𒩒"} | 4893818135094330046 | 18:48:29.11931003-12:00 | 0.0305001400768E-5 | "null]-0\\u0041" |
      | update |  | "9007199254740993" |  | "a \"b\" \\ü" |  | {} | 4893818135094330046 | null | 7000 | "{\"a\":1}"      |
    Then the streams match the reference encoder

  Scenario: Case 182
    Given the settings
      | streamKeyTemplate | "{{entity}}" |
      | payloadLayout     | Json         |
      | nullSentinel      | "<nil>"      |
      | pipelineBatchSize | 3            |
    And the entity "{x}" with the keys "z", "id", "2"
    And the entity's schema is shop
    When the source sends
      | op       | z: BIG_INTEGER                                           | id: OTHER     | 2: BYTE |
      | before   | 7                                                        | "POINT (1 2)" | null    |
      | truncate | 7                                                        | "POINT (1 2)" | null    |
      | insert   | -5021890602000064707882724080804808691028466005804129800 | "\t"          | 22      |
    Then the streams match the reference encoder

  Scenario: Case 183
    Given the settings
      | streamKeyPrefix    | "app:v1" |
      | includeBeforeImage | true     |
      | trimApproximate    | true     |
      | pipelineBatchSize  | 2        |
    And the connection setting databaseName is "14"
    And the entity "a\\b" with the keys "a", "😀", "a:b"
    And the entity's schema is "$0"
    And the entity's streamKey is "{entity}"
    When the source inserts
      | snapshot | snapshot transaction | __op: STRING | a: LONG | null: MAP | "😀": INT | ID: STRING | _ops: BYTE_ARRAY | data: OTHER | "a:b": OFFSET_TIME | MAXLEN: ARRAY                                                |
      | true | "1e3" | "/" | -7355934116402499946 | null | -2147483648 | "𕌤\u{1}😀,שלום" | "vfGQHegi" | null | 02:15:15.1-03:30 | [{}, BIG_INTEGER -7957201390387504200062704740000910, BYTE 68] |
    Then the streams match the reference encoder

  Scenario: Case 184
    Given the settings
      | payloadLayout   | Json    |
      | jsonFieldName   | données |
      | nullSentinel    | "∅"     |
      | trimApproximate | false   |
    And the entity "Order Items" with the key "naïve"
    And the entity's schema is shop
    And the entity's streamKey is "{a}:ü\n"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | tenant: LOCAL_DATE | MAXLEN: BOOLEAN | op: LONG | naïve: LONG | __proto__: ARRAY                                             |
      | before |  |  |  | 5866-02-25 | true | 7740994749423856563 | -1303421568659071049 | [BIG_INTEGER 7000084208603108790540, OTHER "POINT (1 2)", [LOCAL_DATE 0001-01-01, [OTHER "123e4567-e89b-12d3-a456-426614174000"], LONG null, OFFSET_TIME 17:29:31.405+00:00], OFFSET_DATE_TIME 8868-07-14T07:53:20.299000190-00:30] |
      | insert | "a \"b\" \\ü" | 0 | "007" | 9999-12-31 | true | 9204857662726070835 | -1303421568659071049 | [BYTE 0, [], [[], [], BIG_INTEGER 0], LOCAL_TIME 10:15:00]   |
    And the source sends
      | op       | snapshot | tenant: LOCAL_DATE | MAXLEN: BOOLEAN | op: LONG            | naïve: LONG         | __proto__: ARRAY |
      | truncate |          | (absent)           | (absent)        | (absent)            | (absent)            | (absent)         |
      | insert   | true     | 4337-03-01         | true            | 2064643395190607063 | 9223372036854775807 | null             |
    Then the streams match the reference encoder

  Scenario: Case 185
    Given the settings
      | streamKeyPrefix  | "{tag}" |
      | nullSentinel     | " "     |
      | binaryEncoding   | hex     |
      | emitMarkerEvents | false   |
      | trimStrategy     | MAXLEN  |
      | trimMaxLen       | 1000    |
    And the server requires the password "s3cret"
    And the connection setting username is ""
    And the connection setting password is "s3cret"
    And the entity "say \"hi\"" with the key "2"
    And the entity's schema is dbo
    And the key mapping
      | prefix | "$1" |
      | suffix | END  |
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | before: MAP | 2: INT | " padded ": LOCAL_DATE |
      | insert | true | "007" | 9007199254740991 | {_nulls: [[LOCAL_TIME 21:54:30.094010059, [LOCAL_DATE 9916-10-25, LOCAL_TIME 10:15:00.000000001], STRING ","], LOCAL_DATE_TIME 2024-12-30T23:59:59.999999999], 名前: {"": MAP null, __proto__: INT -2147483648, before: FLOAT -Infinity}, "*": LONG 5308471045780074146} | -1 | 0099-12-31             |
      | truncate |  | "a \"b\" \\ü" | 1 | (absent) | (absent) | (absent)               |
    Then the streams match the reference encoder

  Scenario: Case 186
    Given the settings
      | streamKeyPrefix   | "{tag}"       |
      | streamKeyTemplate | "all changes" |
      | payloadLayout     | FLAT          |
      | jsonFieldName     | payload       |
      | nullSentinel      | "\\N"         |
      | binaryEncoding    | BASE64        |
      | emitMarkerEvents  | true          |
      | pipelineBatchSize | 2147483647    |
    And the entity "a\\b" with the key "after"
    And the entity's schema is "$0"
    When the source sends
      | op     | snapshot | transaction        | ts_ms | after: INT  | "😀": OTHER                             |
      | before |          |                    |       | -2147483648 | "POINT (1 2)"                          |
      | update |          | "9007199254740993" | 0     | -2147483648 | "123e4567-e89b-12d3-a456-426614174000" |
      | before |          |                    |       | -34929177   | "\u{8}"                                |
      | update |          |                    |       | -34929177   | "123e4567-e89b-12d3-a456-426614174000" |
      | before |          |                    |       | null        | "42"                                   |
      | insert | true     |                    |       | null        | "\\"                                   |
    And the source inserts
      | transaction | ts_ms         | snapshot transaction | after: INT | "😀": OTHER    |
      |             |               |                      | 1960526138 | null          |
      | "0/16B3748" | 1782304216209 |                      | 7          | "é"          |
      | "tx-41"     | 1461032582483 | "1e3"                | -546849101 | ","           |
      |             |               |                      | 1000       | "\u{8}名前NULL" |
    Then the streams match the reference encoder

  Scenario: Case 187
    Given the settings
      | streamKeyTemplate | "{prefix}:{scope}:{collection}" |
      | payloadLayout     | Json                            |
      | nullSentinel      | "∅"                             |
      | emitMarkerEvents  | false                           |
    And the entity "customers" with no key
    And the entity's pipelineBatchSize is 1
    And the key mapping
      | prefix | "ü:" |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | _ops: OFFSET_DATE_TIME | "back\\slash": BYTE | "a.b": LONG | _op: MAP                                                     |
      | truncate |  | "007" | 1200126901518 |  | (absent) | (absent) | (absent) | (absent)                                                     |
      | before |  |  |  |  | 1970-01-01T21:01:49-00:30 | null | null | null                                                         |
      | insert |  | "null" | -1 |  | (absent) | (absent) | (absent) | (absent)                                                     |
      | delete |  |  |  | "9007199254740993" | 4254-08-03T10:15:00.000000001+00:00 | 118 | 4271414569890172332 | null                                                         |
      | before |  |  |  |  | 1970-01-01T08:13:34.600024Z | 0 | -3352123068642191608 | {payload: BIG_INTEGER 8044043803530745075810053520007543178, _nulls: OFFSET_DATE_TIME 2024-02-29T02:15:15.1+05:45} |
      | update |  | "null" | 1583951426980 |  | (absent) | (absent) | (absent) | (absent)                                                     |
      | delete | true | "1e3" | 1 |  | 1970-01-01T15:40:01.5-12:00 | -64 | 9007199254740993 | {}                                                           |
      | insert | true | "null" |  |  | 1576-10-06T03:34:03.0-08:00 | -1 | -8450081856039099158 | null                                                         |
    Then the streams match the reference encoder

  Scenario: Case 188
    Given the settings
      | streamKeyPrefix     | ""   |
      | metadataFieldPrefix | ""   |
      | binaryEncoding      | hex  |
      | includeBeforeImage  | true |
    And the entity "$1" with the key "amount"
    When the sink connects
    And the server closes the idle connections
    And the source sends
      | op     | snapshot | transaction | ts_ms         | amount: INT |
      | insert |          | "1e3"       | 1216964728723 | -2119231553 |
      | insert |          |             |               | -2147483648 |
      | before |          |             |               | 2147483647  |
      | update | true     | "null"      | 1256998798184 | 2147483647  |
      | before |          |             |               | -2147483648 |
      | insert | true     |             |               | -2147483648 |
    Then the streams match the reference encoder

  Scenario: Case 189
    Given the settings
      | metadataFieldPrefix | " "      |
      | nullValueMode       | sentinel |
      | binaryEncoding      | base64   |
    And the entity "a\\b" with the keys "_nulls", "z"
    When the source sends
      | op       | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | _nulls: OTHER | z: STRING   |
      | insert   |             |               | "tx-41"              | 1              | null          | "Ada"       |
      | before   |             |               |                      |                | "\\名前@<now>"  | "{\"a\":1}" |
      | truncate | "null"      | 1458174424317 |                      |                | "\\名前@<now>"  | "{\"a\":1}" |
    Given the entity "%s" with the key "Full Name"
    And the entity's schema is dbo
    And the entity's streamKey is " "
    And XADD 2 is answered with the error "ERR the stream is unwell"
    When the source sends
      | op       | transaction | "Full Name": LONG    | data: FLOAT     | MAXLEN: BIG_DECIMAL            | null: INT   |
      | before   |             | 4240669477397197465  | 213126.52       | 0.4906457                      | 1668306861  |
      | update   | "1e3"       | 4240669477397197465  | 16777216        | 23.50                          | -603913964  |
      | before   |             | -9223372036854775808 | 3241036500000.0 | -8640509.408089904935600507805 | -2052445197 |
      | truncate |             | -9223372036854775808 | NaN             | 4303076296894.07               | -455534502  |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 190
    Given the settings
      | payloadLayout     | JSON       |
      | jsonFieldName     | _op        |
      | nullValueMode     | SENTINEL   |
      | emitMarkerEvents  | true       |
      | pipelineBatchSize | 2147483647 |
    And the entity "orders" with the key "name"
    And the entity's schema is "$0"
    And the entity's streamKey is "{entity}"
    When the source sends
      | op     | transaction        | snapshot transaction | snapshot ts_ms | name: STRING       | null: FLOAT        |
      | before |                    |                      |                | ""                 | 3.4028235e38       |
      | insert |                    |                      |                | ""                 | 0.1                |
      | before |                    |                      |                | "İ\u{7f}ፍa\u{1f}b" | 9.106394e-21       |
      | update | "9007199254740993" | "a \"b\" \\ü"        |                | "İ\u{7f}ፍa\u{1f}b" | -147504280000000.0 |
      | insert |                    | "9007199254740993"   | -1             | ""                 | 9.523719e19        |
    Given the entity "a::b" with the key "_Op"
    And the entity's streamKey is "{a}:ü\n"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | after: STRING | data: OFFSET_TIME | 名前: BIG_DECIMAL | _op: MAP | _Op: INT | 10: BIG_DECIMAL                          |
      | truncate | "null" | 1528140289730 | "9007199254740993" | -1 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                 |
      | insert |  |  |  |  | "" | 00:00:00Z | 7000 | {amount: BYTE_ARRAY null, "back\\slash": []} | null | 62581299064009780965.0434263408958606067 |
      | insert |  |  |  |  | (absent) | (absent) | (absent) | (absent) | null | (absent)                                 |
      | insert |  |  |  |  | "\u{10ffff}" | 18:18:32.55229609-03:30 | 0E+3 | {"back\\slash": {}, __proto__: DOUBLE 2.801737671211214e57} | -1438924070 | 7E+3                                     |
    Then the streams match the reference encoder

  Scenario: Case 191
    Given the settings
      | metadataFieldPrefix | ""            |
      | nullValueMode       | omit_and_list |
      | emitMarkerEvents    | false         |
      | trimApproximate     | false         |
      | pipelineBatchSize   | 0             |
    And the entity "t" with the key "after"
    And the entity's schema is "$0"
    And the key mapping
      | prefix | "$1" |
      | suffix | END  |
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | after: BYTE_ARRAY | tenant: STRING  |
      | update | true     |             |               | "9007199254740993"   | 1538871259690  | "D8WbCEY00w=="    | "'"             |
      | before |          |             |               |                      |                | "P2/Z1g=="        | "שלום"          |
      | update |          |             |               | "a \"b\" \\ü"        | -1             | "P2/Z1g=="        | "0(absent)😀名前F" |
      | before |          |             |               |                      |                | ""                | "\u{1}"         |
      | update |          | "null"      | 1170678609885 |                      |                | ""                | " "             |
      | delete | true     | "007"       |               |                      |                | "K4Lp"            | "a\u{2028}b"    |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 192
    Given the settings
      | payloadLayout      | Json       |
      | nullSentinel       | NULL       |
      | binaryEncoding     | base64     |
      | includeBeforeImage | true       |
      | pipelineBatchSize  | 3          |
      | trimStrategy       | MaxLen     |
      | trimMaxLen         | 2147483647 |
    And the connection setting databaseName is "10"
    And the entity "orders" with the key "say \"hi\""
    And the entity's schema is shop
    When the source inserts
      | snapshot | transaction | ts_ms            | 10: OFFSET_TIME | "a\|b": MAP                                                  | "say \"hi\"": LONG  |
      | true     | "007"       | 9007199254740991 | 10:15:00-03:30  | {before: [BIG_INTEGER -720032000500928606702019530404049810101006267154131607217682, BOOLEAN false]} | 8458744943340260226 |
    And the source inserts
      | snapshot | transaction | ts_ms         | snapshot transaction | 10: OFFSET_TIME  | "a\|b": MAP                            | "say \"hi\"": LONG  |
      | true     | "null"      | 1766304783359 |                      | 10:15:00+05:30   | {"a\|b": OFFSET_TIME 02:15:15.1-03:30} | 4294967296          |
      | true     | "007"       | 1468388221047 | "a \"b\" \\ü"        | 02:15:15.1+05:30 | {id: []}                               | 1665958905807487008 |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | 10: OFFSET_TIME | "a\|b": MAP | "say \"hi\"": LONG | _op: INT |
      | insert |  |  | "9007199254740993" |  | 10:15:00.000000001+00:00 | {null: {" ": {null: BOOLEAN null, "a:b": [MAP null, BOOLEAN false, BYTE -15, INT null], _Op: {}}, tenant: ARRAY null, ID: {_ops: OFFSET_DATE_TIME 2024-12-30T03:52:21.4408000-08:00, 2: [BIG_INTEGER null, STRING null, BIG_INTEGER 18446744073709551616, LOCAL_TIME 22:45:38.00]}}, before: LONG -6149619939512391642} | null | (absent) |
      | insert |  |  |  |  | 21:21:40.0740106-12:00 | {"a,b": BIG_DECIMAL 80500376004363.000403050434574} | -1 | (absent) |
      | before |  |  |  |  | 10:39:27.77+01:00 | {"": OFFSET_TIME 07:34:09.59-12:00, name: {10: OFFSET_DATE_TIME 1582-10-10T02:15:15.1+14:00}} | 1151167653546786884 | (absent) |
      | update | "1e3" | 1 | "tx-41" | 1368573197761 | null | {} | 1151167653546786884 | 1        |
      | delete |  |  |  |  | 10:15:00-03:30 | {z: STRING "007"} | 0 | (absent) |
      | before |  |  |  |  | 12:00:00+14:00 | {"a:b": {payload: {}, ID: BYTE 127}, 名前: {"*": {"say \"hi\"": [DOUBLE 1.2975900285548418e307, LONG -7642330276551831096, BIG_INTEGER 70899717036003059066079751186811501880721006092211078380, BOOLEAN true], _Op: SHORT 5888, payload: BIG_DECIMAL -0.4530926103}}, "a,b": FLOAT null} | null | (absent) |
      | update |  |  |  |  | 09:50:14.8300Z | {} | null | (absent) |
    Then the streams match the reference encoder

  Scenario: Case 193
    Given the settings
      | streamKeyPrefix     | "{tag}"  |
      | payloadLayout       | JSON     |
      | metadataFieldPrefix | " "      |
      | nullValueMode       | sentinel |
      | trimApproximate     | false    |
      | pipelineBatchSize   | 5        |
    And the entity "" with the key "naïve"
    And the entity's schema is dbo
    And the entity's streamKey is own
    When the source sends
      | op       | snapshot | naïve: INT |
      | truncate | true     | (absent)   |
      | delete   |          | 1635201574 |
      | insert   |          | 1000       |
      | before   |          | 7          |
      | update   | true     | 7          |
      | insert   | true     | 2147483647 |
    Given the connection is cut after XADD 1
    When the source inserts
      | snapshot | transaction        | ts_ms            | naïve: INT | " source_ts_ms": INT |
      | true     | "9007199254740993" | 9007199254740991 | null       | 1                    |
    Then the streams match the reference encoder

  Scenario: Case 194
    Given the settings
      | streamKeyPrefix     | "ü $1\\"      |
      | payloadLayout       | Json          |
      | metadataFieldPrefix | "m "          |
      | nullValueMode       | omit_and_list |
      | includeBeforeImage  | true          |
      | emitMarkerEvents    | true          |
      | trimMaxLen          | 1000          |
      | trimStrategy        | MaxLen        |
    And the entity "say \"hi\"" with the key "amount"
    And the entity's streamKey is "{entity}"
    When the source sends
      | op     | _id: OFFSET_DATE_TIME            | 2: OTHER      | amount: INT | "a,b": STRING | tenant: STRING | "back\\slash": STRING |
      | before | 1582-10-10T13:22:11.533994+05:30 | "42"          | 0           | ""            | "\\"           | null                  |
      | update | 6722-06-11T12:00:00+05:45        | "POINT (1 2)" | 0           | "1.0E7"       | ""             | "nullAda伙"            |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | _id: OFFSET_DATE_TIME | 2: OTHER | amount: INT | "a,b": STRING | tenant: STRING | "back\\slash": STRING    |
      | before |  |  |  | 8821-12-24T02:49:13.5522864Z | ":__NULL__P" | -481823601 | "a\u{85}b\\名前" | "\u{7f}" | "a\u{1f}b\u{8}\u{8}NULL" |
      | update | "a \"b\" \\ü" | 0 | "1e3" | 0591-04-16T21:54:47.08071-12:00 | "\u{10ffff}" | -481823601 | "a\u{1f}b</b>&amp;ß" | "" | ""                       |
      | insert |  |  |  | null | "123e4567-e89b-12d3-a456-426614174000" | -2147483648 | "a\u{1f}b" | null | "f"                      |
      | insert |  |  |  | (absent) | (absent) | -2147483648 | (absent) | (absent) | (absent)                 |
    Given XADD 2 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _id: OFFSET_DATE_TIME | 2: OTHER | amount: INT | "a,b": STRING | tenant: STRING | "back\\slash": STRING   |
      | truncate |  | "null" | 1481660678217 | "a \"b\" \\ü" | 9007199254740991 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                |
      | insert |  |  |  | "007" | 1349171178368 | null | "ß" | null | "{entity}" | "" | "0"                     |
      | delete | true |  |  | "null" | 1 | 1970-01-01T12:00:00-00:30 | "123e4567-e89b-12d3-a456-426614174000" | 0 | "踺𞰛<now>:\\n" | "'" | ":"*3714                |
      | before |  |  |  |  |  | 3126-07-24T02:04:10.9278Z | "POINT (1 2)" | 1000 | "𑿝" | "{}__NULL__ \t" | "\"\u{10ffff}Z10:15:00" |
      | update |  |  |  |  |  | 0914-05-12T09:33:07+01:00 | "a\u{85}b" | 1000 | "" | "" | "\u{1}é\r\n%s\u{7f}"   |
      | delete |  |  |  |  |  | 7274-03-05T12:27:08.5+01:00 | "POINT (1 2)" | null | "é(absent)" | "::" | "%s"                    |
      | before |  |  |  |  |  | 1970-01-01T02:22:34.19+00:00 | "POINT (1 2)" | 2147483647 | " " | "" | "İ"                     |
      | update | true |  |  |  |  | (absent) | (absent) | 2147483647 | (absent) | (absent) | (absent)                |
    Then the write fails
    When the source inserts
      | transaction   | ts_ms | _id: OFFSET_DATE_TIME               | 2: OTHER     | amount: INT | "a,b": STRING | tenant: STRING | "back\\slash": STRING |
      | "a \"b\" \\ü" | 1     | 1969-12-31T10:15:00.000000001+00:00 | "\u{1b}[31m" | null        | ""            | "23.50"        | null                  |
    Then the streams match the reference encoder

  Scenario: Case 195
    Given the settings
      | streamKeyPrefix           | "app:v1"                |
      | streamKeyTemplate         | "{tenant}/{collection}" |
      | payloadLayout             | flat                    |
      | includeBeforeImage        | true                    |
      | trimApproximate           | false                   |
      | pipelineBatchSize         | 1000                    |
      | trimStrategy              | minid                   |
      | trimMinIdRetentionSeconds | 2147483647              |
    And the entity "$1" with the keys "data", "op"
    And the entity's schema is shop
    When the source sends
      | op     | transaction | ts_ms            | snapshot transaction | data: OFFSET_DATE_TIME              | op: LONG             |
      | delete | "1e3"       | 9007199254740991 |                      | 1970-01-01T10:15:00.000000001-03:30 | -9223372036854775808 |
      | delete | "1e3"       |                  | "a \"b\" \\ü"        | null                                | -2068583169787023484 |
    Given the entity "say \"hi\"" with the keys "data", "op"
    And the connection is cut after XADD 1
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | data: BIG_INTEGER | "back\\slash": BIG_INTEGER | payload: MAP | op: INT | "two\nlines": LOCAL_TIME | "😀": LONG            |
      | before |  |  |  |  | -4869020531045432240752962506202043060 | -9800710709606494576381390700489920009530684780154589 | {} | 7 | 06:40:00.00424012 | null                 |
      | update | "null" | 1811954986571 | "1e3" | 0 | -4869020531045432240752962506202043060 | -50060060070010008106544094806625 | {2: BYTE_ARRAY "bnVsbA=="} | 7 | 23:59:59.999999999 | -9223372036854775808 |
      | insert | "007" |  |  |  | 18446744073709551616 | 0 | {} | 1000 | 04:07:44.010240 | 4294967296           |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | data: BIG_INTEGER | "back\\slash": BIG_INTEGER | payload: MAP | op: INT | "two\nlines": LOCAL_TIME | "😀": LONG |
      | insert | true |  |  |  |  | 800700315923106059642641658413009290100010470 | 27802009067900112507135003904586044304447002000658504049 | {before: LONG -4968511275367599127, _nulls: [{op: {}}, {"back\\slash": {MAXLEN: BYTE -1, null: LOCAL_DATE_TIME 2024-02-29T14:57:06.22}, "": [BIG_INTEGER 1000000000000000000000000, LOCAL_TIME 10:15:00, FLOAT -2.3736105e-22], null: SHORT -23494}, LONG 10000000, BYTE 0]} | 1000 | 12:00:00 | null      |
      | insert |  | "a \"b\" \\ü" | 9007199254740991 | "tx-41" | 1 | 0 | null | {2: DOUBLE null, "😀": []} | null | null | 0         |
      | truncate |  | "1e3" |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)  |
    Then the streams match the reference encoder

  Scenario: Case 196
    Given the settings
      | streamKeyPrefix     | "{tag}" |
      | jsonFieldName       | payload |
      | metadataFieldPrefix | _       |
      | includeBeforeImage  | true    |
      | emitMarkerEvents    | false   |
      | trimStrategy        | MAX_LEN |
      | trimMaxLen          | 2       |
    And the key "{entity}" holds a string
    And the entity "" with the keys "say \"hi\"", "__op", "tenant"
    And the entity's streamKey is "{entity}"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | before: LONG | payload: BYTE | "say \"hi\"": INT | "a,b": BYTE | MAXLEN: ARRAY | __op: BIG_INTEGER | tenant: INT |
      | before |  |  |  |  | 10000000 | 49 | -1699709867 | -113 | [] | -720898230905700113005176000039074698018020106199355 | -2147483648 |
      | update | "007" | 1306185538988 | "tx-41" | 0 | (absent) | (absent) | -1699709867 | (absent) | (absent) | -720898230905700113005176000039074698018020106199355 | -2147483648 |
      | insert |  |  |  |  | 10000000 | 127 | -1293631729 | -119 | [[LOCAL_DATE_TIME 1969-12-31T01:20:37.0050, BIG_DECIMAL 7360356009067695894251.36088001070006003E-10, INT 2147483647], OFFSET_TIME 00:00:00-08:00] | 97403 | 0           |
    Then the write fails
    When the source sends
      | op     | snapshot | before: LONG | payload: BYTE | "say \"hi\"": INT | "a,b": BYTE | MAXLEN: ARRAY                      | __op: BIG_INTEGER     | tenant: INT |
      | before |          | 10000000     | -1            | 1519988222        | -86         | []                                 | -98370095017180861261 | 1000        |
      | update | true     | 4294967296   | -67           | 1519988222        | 0           | [BOOLEAN true, STRING "\u{0}", []] | -98370095017180861261 | 1000        |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 197
    Given the settings
      | payloadLayout      | JSON     |
      | nullValueMode      | SENTINEL |
      | nullSentinel       | " "      |
      | includeBeforeImage | false    |
      | trimApproximate    | false    |
    And the entity "a\\b" with no key
    And the key mapping
      | prefix | "$1" |
    When the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | a: BIG_DECIMAL                |
      | before |          |             |       |                      |                | -273509090537940748.0381406   |
      | update | true     |             |       | "tx-41"              | 1705116963897  | -7921066072325040.96290055042 |
      | insert |          | "null"      | -1    |                      |                | 7000.00                       |
    And the source sends
      | op     | snapshot | transaction | ts_ms         | a: BIG_DECIMAL                        |
      | before |          |             |               | -0.00                                 |
      | update | true     | "tx-41"     | 1450403790342 | 0E-15                                 |
      | before |          |             |               | -7007488205066.909000998322060167E-29 |
      | update | true     |             |               | 909045000660030700201.3009504         |
    And the source sends
      | op       | snapshot | transaction   | ts_ms         | a: BIG_DECIMAL       |
      | insert   | true     | "null"        | 1012824826023 | (absent)             |
      | before   |          |               |               | null                 |
      | update   |          |               |               | -29052020614087034.2 |
      | insert   |          |               |               | (absent)             |
      | before   |          |               |               | 0E+3                 |
      | truncate |          | "1e3"         |               | 7E+3                 |
      | before   |          |               |               | 0.0000001            |
      | update   | true     | "a \"b\" \\ü" | 1570015053131 | null                 |
    And the source sends
      | op       | snapshot | transaction | ts_ms         | a: BIG_DECIMAL          |
      | before   |          |             |               | 7000.00                 |
      | truncate | true     |             |               | (absent)                |
      | insert   | true     |             |               | 7000.00                 |
      | before   |          |             |               | -0.5170043102560125E+15 |
      | update   |          | "1e3"       | 1148693652038 | null                    |
      | truncate |          |             |               | (absent)                |
      | before   |          |             |               | 7E+3                    |
      | update   |          |             |               | 0.96037                 |
    Then the streams match the reference encoder

  Scenario: Case 198
    Given the settings
      | payloadLayout       | Json    |
      | jsonFieldName       | données |
      | metadataFieldPrefix | ""      |
      | nullSentinel        | "∅"     |
      | includeBeforeImage  | true    |
      | pipelineBatchSize   | 5       |
      | trimStrategy        | none    |
    And the entity "表" with the key "_id"
    When the source sends
      | op     | transaction   | ts_ms            | snapshot transaction | snapshot ts_ms | _id: BIG_INTEGER                          | data: LOCAL_DATE |
      | delete |               |                  | "a \"b\" \\ü"        | 1666607570235  | 18446744073709551616                      | null             |
      | insert | "0/16B3748"   | 1459779289606    | "9007199254740993"   | 1806105595505  | 1000000000000000000000000                 | 7767-01-26       |
      | delete |               |                  |                      |                | 1000000000000000000000000                 | (absent)         |
      | before |               |                  |                      |                | -901                                      | 8942-05-16       |
      | update | "a \"b\" \\ü" | 9007199254740991 |                      |                | -901                                      | 2847-08-23       |
      | insert |               |                  |                      |                | 18005609254780022370000714069607620008573 | (absent)         |
      | delete | "null"        |                  |                      |                | 1000000000000000000000000                 | 4306-08-09       |
    And the source sends
      | op     | transaction   | ts_ms | snapshot transaction | snapshot ts_ms | _id: BIG_INTEGER          | data: LOCAL_DATE |
      | insert |               |       |                      |                | 1000000000000000000000000 | 1586-09-28       |
      | before |               |       |                      |                | -1                        | 0001-01-01       |
      | update |               |       |                      |                | -1                        | 2024-02-29       |
      | insert |               |       | "tx-41"              | 1837683575663  | -5378190520008000875      | 9999-12-31       |
      | delete | "tx-41"       | 0     |                      |                | 18446744073709551616      | 1969-12-31       |
      | insert |               |       |                      |                | 1240034671690942406800070 | null             |
      | delete | "a \"b\" \\ü" |       |                      |                | 18446744073709551616      | 0391-06-24       |
    Then the streams match the reference encoder

  Scenario: Case 199
    Given the settings
      | payloadLayout       | Json     |
      | metadataFieldPrefix | " "      |
      | nullValueMode       | SENTINEL |
      | emitMarkerEvents    | false    |
      | trimApproximate     | false    |
      | pipelineBatchSize   | 1000     |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "a\\b" with the key "naïve"
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op     | snapshot | transaction        | ts_ms            | snapshot transaction | snapshot ts_ms | naïve: STRING |
      | before |          |                    |                  |                      |                | ""            |
      | update |          | "null"             | 1021576873878    |                      |                | ""            |
      | insert |          | "0/16B3748"        | 9007199254740991 | "a \"b\" \\ü"        | 1108893090744  | "a\u{1f}b"    |
      | delete |          | "9007199254740993" | 1659169451747    |                      |                | "{entity}"    |
      | update |          | "1e3"              |                  | "0/16B3748"          |                | "é"          |
      | delete | true     |                    |                  |                      |                | "\u{10ffff}"  |
    Then the streams match the reference encoder

  Scenario: Case 200
    Given the settings
      | streamKeyPrefix           | cdc            |
      | payloadLayout             | JSON           |
      | jsonFieldName             | "the \"body\"" |
      | nullValueMode             | omit_and_list  |
      | nullSentinel              | NULL           |
      | emitMarkerEvents          | true           |
      | trimApproximate           | false          |
      | pipelineBatchSize         | 1              |
      | trimStrategy              | minid          |
      | trimMinIdRetentionSeconds | 3600           |
    And the server has only the user "svc@Corp%41" with the password "007"
    And the connection setting username is "svc@Corp%41"
    And the connection setting password is "007"
    And the entity "a\\b" with the key "a.b"
    And the entity's schema is "Ünï.code"
    And the key mapping
      | prefix | ADR        |
      | suffix | ".v1"      |
      | keys   | ["tenant"] |
    When the source sends
      | op       | transaction   | ts_ms            | snapshot transaction | tenant: BIG_DECIMAL            | _ops: LOCAL_DATE_TIME         | "a.b": LONG      |
      | before   |               |                  |                      | -507092.0028301042807670034502 | null                          | null             |
      | truncate |               |                  |                      | -507092.0028301042807670034502 | 1969-12-31T16:56:39.0505      | null             |
      | before   |               |                  |                      | 7E+3                           | null                          | 9007199254740993 |
      | update   | "a \"b\" \\ü" | 1383160263430    |                      | 7E+3                           | 9416-03-06T10:00:26.685       | 9007199254740993 |
      | before   |               |                  |                      | null                           | 9999-12-31T02:15:15.1         | null             |
      | update   |               |                  | "0/16B3748"          | null                           | 7056-01-19T02:11:50.044593    | null             |
      | before   |               |                  |                      | 0.0006930                      | 9999-12-31T10:15:00.000000001 | null             |
      | update   | "1e3"         | 9007199254740991 |                      | 0.0006930                      | null                          | null             |
    Then the streams match the reference encoder

  Scenario: Case 201
    Given the settings
      | payloadLayout      | Json          |
      | nullValueMode      | omit_and_list |
      | binaryEncoding     | base64        |
      | includeBeforeImage | true          |
    And the entity "a\\b" with the keys "naïve", "z"
    And the entity's schema is shop
    And the key mapping
      | prefix | ADR |
    And the connection is cut before XADD 5
    When the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | naïve: STRING                         | z: LONG             |
      | before |          |                    |               |                      |                | "\u{10ffff}ඒ"                         | 1206318548690147366 |
      | update |          |                    |               |                      |                | "\u{10ffff}ඒ"                         | 1206318548690147366 |
      | delete |          |                    |               |                      |                | "10:15:00"                            | -675316849565378682 |
      | insert | true     |                    |               | "9007199254740993"   | -1             | "{\"a\":1}\|𗼋NULL"                    | 0                   |
      | insert | true     | "a \"b\" \\ü"      | 1999057306430 | "0/16B3748"          | 1011634238308  | "𔬑<now><now>:\n"                      | 9223372036854775807 |
      | insert |          | "9007199254740993" | 1267677007890 |                      |                | "__NULL__{}"                          | 2198599885361894600 |
      | insert |          |                    |               |                      |                | "a\u{feff}b\u{8}éa\u{2028}b(absent)" | 5474300603211102004 |
    Then the streams match the reference encoder

  Scenario: Case 202
    Given the settings
      | payloadLayout      | JSON          |
      | nullValueMode      | OMIT_AND_LIST |
      | nullSentinel       | " "           |
      | includeBeforeImage | false         |
    And the connection setting databaseName is "13"
    And the entity "t" with the keys "😀", "before"
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 1
    When the source inserts
      | transaction | snapshot transaction | "😀": INT | 10: LOCAL_DATE_TIME    | 2: LONG             | "say \"hi\"": FLOAT | __op: LOCAL_DATE | before: BIG_INTEGER |
      | "1e3"       | "a \"b\" \\ü"        | 0        | 6547-07-23T00:10:27.38 | 2270930925088755743 | -1.7317831e-16      | 2741-08-18       | -56800810           |
    Then the streams match the reference encoder

  Scenario: Case 203
    Given the settings
      | streamKeyPrefix   | "app:v1"      |
      | payloadLayout     | JSON          |
      | jsonFieldName     | données       |
      | nullValueMode     | OMIT_AND_LIST |
      | binaryEncoding    | BASE64        |
      | emitMarkerEvents  | false         |
      | pipelineBatchSize | 1000          |
    And the entity "say \"hi\"" with the key "two\nlines"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | "two\nlines": INT | z: ARRAY                                                     |
      | insert |  | "007" | 1179190834388 |  | 628978731 | [{__proto__: MAP null}, [[OFFSET_TIME 14:42:23.80080240+01:00, [], LONG 1019447746172729291]], [[], SHORT 21110, [LONG 0]]] |
      | before |  |  |  |  | 366350460 | [OFFSET_TIME 08:38:12.5064200-03:30, LOCAL_DATE_TIME null]   |
      | insert |  |  |  |  | 366350460 | [{__proto__: FLOAT 0.1, "back\\slash": LOCAL_DATE_TIME 2024-12-30T18:29:02.044, "say \"hi\"": DOUBLE -2.1155486265377896e-32}, {"back\\slash": LONG 0}, INT -246750120, LOCAL_DATE_TIME 8425-12-23T04:23:44.8507910] |
      | truncate |  |  |  |  | (absent) | (absent)                                                     |
      | before |  |  |  |  | null | [[[[[[[[[BIG_DECIMAL 0E+3]]]]]]]]]                           |
      | update |  |  |  | "tx-41" | null | null                                                         |
      | insert | true |  |  |  | 1000 | [{}, FLOAT null, INT null]                                   |
    Given the entity "Order Items" with the key "say \"hi\""
    And the entity's schema is ""
    And the entity's pipelineBatchSize is 2
    And the key mapping
      | prefix | "ü:" |
      | suffix | END  |
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | MAXLEN: LONG | "back\\slash": OTHER | "say \"hi\"": INT | "two\nlines": MAP                                            |
      | before |  |  |  |  | -8548333475047111474 | "42" | 2147483647 | {10: {a: LONG 9007199254740993}, __proto__: {}, " padded ": []} |
      | update | true |  |  |  | 3578621206214006246 | "名前(absent)$1" | 2147483647 | {__op: [], "*": INT 7}                                       |
      | update |  | "a \"b\" \\ü" | "9007199254740993" |  | (absent) | (absent) | -1328215855 | (absent)                                                     |
      | before |  |  |  |  | 4294967296 | null | 1000 | null                                                         |
      | truncate | true |  | "null" | 1207898138302 | 8682190908033115416 | "" | 1000 | {"a:b": BYTE_ARRAY "q83v", id: [FLOAT -0.00040609593, OTHER "POINT (1 2)"]} |
    Given the entity "say \"hi\"" with the key "two\nlines"
    When the source sends
      | op | "two\nlines": INT | z: ARRAY                                                     |
      | before | -1311524189 | null                                                         |
      | update | -1311524189 | [LOCAL_DATE 0001-01-01]                                      |
      | before | 896581116 | [[[LOCAL_TIME 07:11:50.30000], {}, {amount: [BYTE_ARRAY "+/+/"]}, OTHER "ß"], [BIG_INTEGER 7, {"a\|b": OFFSET_TIME 04:16:12.48+01:00, key: DOUBLE 1.0E7}, LONG 10000000]] |
      | update | 896581116 | [BIG_INTEGER 7, {"": LOCAL_DATE_TIME 1970-01-01T08:00:24.94, "*": LONG 8212209432355954126, 10: STRING "譟\\é"}, [DOUBLE -1.57536943281417e156]] |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | "two\nlines": INT | z: ARRAY                                                     |
      | insert |  |  |  |  | -302864877 | [{}, {__op: SHORT 32767, key: [LOCAL_TIME 05:33:06.6019780, BIG_DECIMAL null, OFFSET_DATE_TIME 0001-01-01T21:10:22+05:45], "two\nlines": BIG_DECIMAL -3300910070535639962.94291109E-4}, {_ops: SHORT null, _nulls: BYTE null, key: DOUBLE 1.1556503612616066e-36}] |
      | insert | true | "007" | 1051461881330 | "null" | null | []                                                           |
      | insert |  | "a \"b\" \\ü" |  |  | -760421696 | []                                                           |
      | before |  |  |  |  | 1 | [BIG_INTEGER 18446744073709551616, {__proto__: BIG_DECIMAL 95800819.006804403650104, " padded ": BIG_DECIMAL -8234823060316.6}, BYTE -1, INT -1] |
      | insert |  | "tx-41" | 1 |  | 1 | (absent)                                                     |
    Then the streams match the reference encoder

  Scenario: Case 204
    Given the settings
      | streamKeyPrefix    | "ü $1\\"                    |
      | streamKeyTemplate  | "{collection}-{collection}" |
      | nullValueMode      | OMIT_AND_LIST               |
      | nullSentinel       | NULL                        |
      | includeBeforeImage | true                        |
      | emitMarkerEvents   | false                       |
    And the entity "orders" with the key "名前"
    And XADD 3 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source sends
      | op | snapshot | transaction | "a.b": ARRAY | before: BIG_INTEGER | 名前: INT | 2: OTHER | "Full Name": MAP                                             |
      | delete | true |  | (absent) | (absent) | -1 | (absent) | (absent)                                                     |
      | delete |  | "9007199254740993" | [INT -2126070428] | null | null | "b\\u0041" | {_id: OFFSET_DATE_TIME 0099-12-31T02:15:15.1-03:30}          |
      | before |  |  | [[{10: BIG_DECIMAL 0.730065E-37, name: {before: LONG null, _ops: ARRAY null}}, {" ": LOCAL_DATE_TIME null, null: STRING "007"}, OTHER "POINT (1 2)", LOCAL_TIME 14:05:42.636655343]] | -74309520985709540580009902651500900 | -2058721517 | "\u{1b}[31m" | {before: SHORT 27063, "two\nlines": OTHER "POINT (1 2)"}     |
      | update | true |  | [[OFFSET_TIME 02:15:15.1+14:00, FLOAT null, {a: {_Op: LOCAL_TIME 11:23:10.2033, null: DOUBLE 1e-7}, name: OFFSET_DATE_TIME 0250-04-25T12:00:00-00:30}], [], BYTE_ARRAY "kn6ntg=="] | null | -2058721517 | "a\u{2028}b"*1092 | {"a\|b": [DOUBLE 1e21, []], "a,b": {}, naïve: {" ": [[], OTHER "23.50*__NULL__"], "a,b": BYTE_ARRAY "bnVsbA==", data: DOUBLE null}} |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 205
    Given the settings
      | streamKeyTemplate | ""       |
      | nullValueMode     | sentinel |
      | emitMarkerEvents  | false    |
      | trimApproximate   | true     |
      | pipelineBatchSize | 1000     |
    And the entity "表" with the key "MAXLEN"
    And the entity's streamKey is ""
    And the entity's pipelineBatchSize is 1
    When the source inserts
      | snapshot | transaction | ts_ms         | MAXLEN: STRING                |
      |          | "null"      | 1201634026192 | "名前\r\na\u{feff}b \u{1b}[31m" |
      | true     |             |               | "a\u{1f}ba\u{c}b"             |
    Given the entity "Order Items" with the key "MAXLEN"
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __proto__: BOOLEAN | MAXLEN: INT | " padded ": MAP | payload: BYTE | naïve: OTHER | ID: STRING                |
      | before |  |  |  |  |  | false | null | {_Op: OFFSET_DATE_TIME 1582-10-10T11:44:51.804806013+14:00, "back\\slash": STRING null, z: {}} | -128 | "\\𗅴" | ""                        |
      | update |  | "0/16B3748" | 1 |  |  | null | null | {} | -128 | "123e4567-e89b-12d3-a456-426614174000" | "Ada"                     |
      | insert |  | "007" | 1 | "1e3" | 1398930153481 | true | null | null | 0 | "123e4567-e89b-12d3-a456-426614174000" | "null{entity} {}10:15:00" |
      | before |  |  |  |  |  | false | -1884500153 | {amount: LOCAL_DATE 2024-12-30, _id: LOCAL_TIME 02:15:15.1} | 127 | "<now>" | "23.50"                   |
      | insert | true |  |  |  |  | true | -1884500153 | {after: [BIG_INTEGER 1000000000000000000000000, DOUBLE 0.30000000000000004, {}, BYTE_ARRAY "+/+/"], "a.b": OFFSET_DATE_TIME 1673-05-12T23:59:59.999999999+01:00, _id: LONG -1} | 127 | "a\u{85}b" | "aAda</b>&amp;𙳬"          |
      | before |  |  |  |  |  | false | 1787241167 | {id: LOCAL_TIME 03:45:23.608674, "*": {"😀": SHORT 0, "*": [LOCAL_TIME null]}, MAXLEN: BIG_INTEGER 18446744073709551616} | -128 | "😀" | "1.0E7"                   |
      | update | true |  |  |  |  | (absent) | 1787241167 | (absent) | (absent) | (absent) | (absent)                  |
    Given the entity "表" with the key "MAXLEN"
    And the entity's streamKey is ""
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op       | snapshot | transaction   | ts_ms         | MAXLEN: STRING |
      | truncate |          | "a \"b\" \\ü" | 1002342039402 | (absent)       |
      | delete   | true     | "007"         | -1            | "\u{1}"        |
      | before   |          |               |               | "Z'*"          |
      | insert   |          |               |               | "Z'*"          |
      | insert   |          | "007"         | 1             | "null"         |
    Given the entity "Order Items" with the key "MAXLEN"
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op     | snapshot | transaction | ts_ms            | __proto__: BOOLEAN | MAXLEN: INT | " padded ": MAP    | payload: BYTE | naïve: OTHER                           | ID: STRING |
      | insert | true     | "0/16B3748" | 9007199254740991 | true               | 2147483647  | {}                 | -1            | "42"                                   | " ::$1"    |
      | before |          |             |                  | false              | -1          | null               | 127           | "123e4567-e89b-12d3-a456-426614174000" | ""         |
      | insert |          |             |                  | true               | -1          | {}                 | null          | "POINT (1 2)"                          | "10:15:00" |
      | delete |          | "tx-41"     | -1               | true               | 0           | {" ": DOUBLE null} | 20            | "null"                                 | "😀"        |
      | insert |          | "0/16B3748" | 0                | (absent)           | -74523941   | (absent)           | (absent)      | (absent)                               | (absent)   |
    Then the streams match the reference encoder

  Scenario: Case 206
    Given the settings
      | payloadLayout       | JSON          |
      | jsonFieldName       | data          |
      | metadataFieldPrefix | "meta."       |
      | nullValueMode       | OMIT_AND_LIST |
      | includeBeforeImage  | true          |
      | pipelineBatchSize   | 1             |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "naïve" with the key "payload"
    And the connection is cut after XADD 2
    When the source sends
      | op | snapshot | transaction | 2: BIG_INTEGER | amount: FLOAT | _id: BIG_INTEGER | "two\nlines": OFFSET_TIME | payload: STRING                    |
      | delete |  | "1e3" | 18446744073709551616 | 16777216 | -4062700160000402890500109200781390100006578380 | 12:00:00+05:30 | "a\u{1f}ba\u{a0}b__NULL__10:15:00" |
      | before |  |  | 0 | -1.3774129e-9 | 7 | 10:15:00.000000001Z | null                               |
      | update | true |  | 7 | 1.2682977e-26 | 178070044420103530496068255786001004831452 | 10:15:00Z | null                               |
      | before |  |  | 6041059030041903258670050 | 1.4E-45 | 6 | 21:10:28+14:00 | "1.0E7ታ__NULL__Ada"                |
      | insert | true |  | 60734006750300031203501400020382 | 1.0807373e-36 | 18446744073709551616 | 12:37:06.620303300+05:45 | "1.0E7ታ__NULL__Ada"                |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | 2: BIG_INTEGER | amount: FLOAT | _id: BIG_INTEGER | "two\nlines": OFFSET_TIME | payload: STRING | "meta.snapshot": INT |
      | insert |  |  | "1e3" | 1536169003335 | null | -1.4782726e-32 | 18446744073709551616 | 07:28:14.400252424-03:30 | null | (absent)             |
      | before |  |  |  |  | 7 | Infinity | 33085816570947027090040353978270140050078 | 00:00:00-12:00 | "a__NULL__ᐯ\|" | (absent)             |
      | update |  |  |  |  | null | 0.53969264 | -3463400690098962803000 | 10:15:00.000000001Z | "a__NULL__ᐯ\|" | 1                    |
      | before |  |  |  |  | null | null | -1 | 10:14:17.9800086+01:00 | null | (absent)             |
      | update |  |  | "9007199254740993" | 9007199254740991 | -510031031540069080907094109000204232508860400 | 0.1 | -71581585077600091030680700630070810062278 | 10:15:00-00:30 | null | (absent)             |
      | before |  |  |  |  | 18446744073709551616 | 1 | 7 | 10:15:00.000000001+05:30 | "'" | (absent)             |
      | update |  |  |  |  | 18446744073709551616 | 1.0667901e-23 | 0 | 00:00:00-00:30 | "'" | (absent)             |
      | before |  |  |  |  | null | 1 | -593255310 | 03:15:02.900048+01:00 | "007😀1.0E7" | (absent)             |
      | update | "tx-41" | 1380157445874 | "007" | 9007199254740991 | -4060890070077798109857003359128780160 | Infinity | 937097 | null | "007😀1.0E7" | (absent)             |
      | before |  |  |  |  | null | -0.0 | 9090190601436241480044059010974005090084770070 | 12:00:00+05:30 | "Z%sa" | (absent)             |
      | update |  |  |  |  | null | -0.0 | 9090190601436241480044059010974005090084770070 | 12:00:00+05:30 | "Z%sa" | (absent)             |
    Given the entity "a\\b" with the key "😀"
    When the source sends
      | op       | transaction | ts_ms         | after: BYTE | "😀": LONG            | " padded ": OTHER | "a:b": BIG_INTEGER        |
      | delete   |             |               | -16         | -3344494506941965033 | "a\u{feff}b"      | null                      |
      | insert   |             |               | null        | null                 | "ေ"               | -1                        |
      | insert   | "007"       | 1422716711870 | 0           | -9223372036854775808 | "{}"              | 7                         |
      | delete   | "0/16B3748" | 1118182404613 | -59         | 9223372036854775807  | "POINT (1 2)"     | 6727930012270092050268400 |
      | insert   |             |               | (absent)    | 9007199254740993     | (absent)          | (absent)                  |
      | truncate |             |               | (absent)    | (absent)             | (absent)          | (absent)                  |
    Then the streams match the reference encoder

  Scenario: Case 207
    Given the settings
      | pipelineBatchSize | 1000 |
      | trimStrategy      | none |
    And the entity "customers" with the key "name"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a:b": MAP | payload: OFFSET_DATE_TIME | name: LOCAL_DATE | __op: LONG | "say \"hi\"": BOOLEAN | a: FLOAT      |
      | delete |  |  |  |  | {"two\nlines": STRING " ", _ops: FLOAT null, amount: SHORT -32768} | 0580-01-01T00:00:00-08:00 | 4216-06-05 | 786920406892429815 | true | -Infinity     |
      | insert | "1e3" | 1389487469524 | "0/16B3748" | 1 | {} | 9007-03-08T10:15:00+05:30 | 0099-12-31 | 0 | false | -2.2883645e20 |
      | before |  |  |  |  | {payload: OTHER "123e4567-e89b-12d3-a456-426614174000", _id: {2: [LOCAL_DATE_TIME 9999-12-31T23:59:59.999999999], MAXLEN: LONG -8164229896864673223}} | 2061-05-28T12:00:00+01:00 | 1969-12-31 | 2405084104332663844 | true | 1.0E7         |
      | update | "a \"b\" \\ü" |  |  |  | (absent) | (absent) | 1969-12-31 | (absent) | (absent) | (absent)      |
      | delete | "null" | 1539581033948 | "0/16B3748" | 1 | {} | 2024-02-29T23:13:47.1+00:00 | 0001-01-01 | null | true | 1.1463767e20  |
      | before |  |  |  |  | {z: LOCAL_TIME null, "back\\slash": [], payload: [LONG -8913862871312795380, [SHORT -32056, BOOLEAN false, BIG_DECIMAL 78003946026708060.587084090, FLOAT null]]} | 2024-12-30T12:00:00+01:00 | 2024-12-30 | 4294967296 | true | 0.1           |
      | insert |  |  | "null" |  | {name: BYTE 0, null: BIG_DECIMAL 0E+3} | 2406-07-24T17:15:20.5-08:00 | 2024-12-30 | 0 | null | null          |
      | before |  |  |  |  | {} | 9999-12-31T02:33:02.085011Z | 2024-12-30 | 8314705433490870821 | true | -Infinity     |
      | update |  |  |  |  | {} | 5962-04-04T19:35:01.860+01:00 | 2024-12-30 | -4188010280689339508 | true | 0.1           |
    And the source sends
      | op | snapshot | transaction | ts_ms | "a:b": MAP | payload: OFFSET_DATE_TIME | name: LOCAL_DATE | __op: LONG | "say \"hi\"": BOOLEAN | a: FLOAT       |
      | before |  |  |  | {"*": BIG_INTEGER 22734007101005997145} | 0173-02-21T00:00:00Z | 2024-02-29 | -4821636404937437482 | true | 2.9070707e-17  |
      | update |  | "1e3" | 1408573885354 | {} | 5458-08-26T02:15:15.1+05:30 | 2024-02-29 | -1 | null | 0              |
      | insert |  | "a \"b\" \\ü" | 9007199254740991 | {data: ARRAY null, naïve: [SHORT 32767, [INT 7, DOUBLE null]]} | 1969-12-31T00:00:00+05:30 | null | -846253290017570020 | true | -Infinity      |
      | before |  |  |  | {ID: DOUBLE -3.397207044542728e-39, _ops: {after: SHORT -32768, 10: SHORT 18343, "a,b": []}} | 1582-10-10T18:14:11.200125953+05:45 | 9999-12-31 | 9223372036854775807 | false | -4.82595e-30   |
      | update |  |  |  | {_nulls: STRING "\u{1b}[31m\t"} | 1464-01-21T23:59:59.999999999-12:00 | 9999-12-31 | 5943802282088173095 | true | -2.2716709e-11 |
      | before |  |  |  | {} | 0618-10-09T23:59:59.999999999+05:45 | 4099-09-06 | 9223372036854775807 | false | -0.0008307112  |
      | insert | true |  |  | (absent) | (absent) | 4099-09-06 | (absent) | (absent) | (absent)       |
      | insert |  | "9007199254740993" |  | {"Full Name": OFFSET_DATE_TIME null} | 6641-11-08T10:15:00Z | 9722-11-17 | -1 | true | -1.4766046e19  |
    Then the streams match the reference encoder

  Scenario: Case 208
    Given the settings
      | streamKeyTemplate         | "all changes" |
      | payloadLayout             | JSON          |
      | nullValueMode             | SENTINEL      |
      | nullSentinel              | null          |
      | binaryEncoding            | BASE64        |
      | includeBeforeImage        | true          |
      | trimStrategy              | MINID         |
      | trimMinIdRetentionSeconds | 3600          |
    And the entity "%s" with the keys "😀", "naïve"
    And the key mapping
      | prefix | "$1"  |
      | suffix | ".v1" |
    When the source sends
      | op     | transaction   | ts_ms            | snapshot transaction | snapshot ts_ms | "😀": STRING | naïve: STRING       | tenant: LOCAL_DATE | "a\|b": INT | _snapshot: INT |
      | before |               |                  |                      |                | "$1"        | ""                  | 9999-12-31         | 1           | (absent)       |
      | update | "a \"b\" \\ü" | 1769965165969    |                      |                | "$1"        | ""                  | 4655-10-02         | -2147483648 | 1              |
      | insert |               |                  | "a \"b\" \\ü"        |                | ""          | "</b>&amp;"         | 1969-12-31         | null        | (absent)       |
      | insert | "a \"b\" \\ü" | 1736895444025    | "007"                |                | "0"         | "\u{7f}[1]\u{7f}\n" | 2024-02-29         | 1000        | (absent)       |
      | insert | "007"         | 9007199254740991 | "a \"b\" \\ü"        | 1927398005076  | "[1]"       | "\n"                | (absent)           | (absent)    | (absent)       |
    Given the connection is cut after XADD 1
    When the source sends
      | op     | snapshot | snapshot transaction | snapshot ts_ms | "😀": STRING | naïve: STRING | tenant: LOCAL_DATE | "a\|b": INT |
      | before |          |                      |                | ""          | "a\u{1f}b"    | 1408-10-18         | -762654688  |
      | update |          | "0/16B3748"          | 1893561660940  | ""          | "a\u{1f}b"    | (absent)           | (absent)    |
      | delete | true     | "tx-41"              | 1027321686608  | null        | "\u{10ffff}"  | 6210-12-18         | 1           |
    Given the entity "naïve" with the key "tenant"
    And the connection is cut before XADD 4
    When the source sends
      | op | snapshot | transaction | tenant: INT | op: MAP | MAXLEN: STRING | a: BIG_DECIMAL     |
      | delete | true |  | -1169226969 | {amount: OTHER "\t+OK\r\n$\u{0}", id: BYTE_ARRAY null} | "鏶Ada𙅠::" | -0.002204170       |
      | insert |  | "007" | 1000 | {before: SHORT -32768, "😀": OFFSET_TIME 02:15:15.1+05:45} | "'" | null               |
      | before |  |  | -1 | null | "a\u{85}b" | -0.839272974820400 |
      | update |  | "1e3" | -1 | {z: LONG 7797175276800893996, "😀": BIG_INTEGER -92531000600767000200096300030, ID: [[], [OFFSET_TIME null], LOCAL_DATE 9504-11-24, {}]} | null | 0E-15              |
      | before |  |  | 1201145253 | {} | "" | 0E+3               |
      | update | true |  | 1201145253 | {} | "😀" | null               |
    Then the streams match the reference encoder

  Scenario: Case 209
    Given the settings
      | streamKeyPrefix     | "app:v1" |
      | payloadLayout       | FLAT     |
      | jsonFieldName       | données  |
      | metadataFieldPrefix | ""       |
      | nullValueMode       | SENTINEL |
      | binaryEncoding      | base64   |
      | includeBeforeImage  | true     |
    And the entity "customers" with the keys "a,b", "a"
    And the entity's schema is ""
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | "Full Name": ARRAY | amount: BIG_DECIMAL | "a,b": STRING | a: BIG_INTEGER |
      | before |  |  |  | null | 0 | null | 7              |
      | update | true |  |  | [SHORT 0] | -55.30304103080 | null | 7              |
      | delete |  | "a \"b\" \\ü" | 1216515579987 | [FLOAT 1.2915809e37] | 92718238110897000.06316067084039650092E-8 | "NULL" | 0              |
      | before |  |  |  | [] | null | "0" | null           |
      | update |  |  |  | [[FLOAT null, OFFSET_DATE_TIME 0001-01-01T12:24:01.00401809-00:30, INT null]] | -91212.0520143045786108 | "0" | null           |
      | insert | true |  |  | (absent) | (absent) | "Zજ" | 6698991100     |
      | before |  |  |  | [{"say \"hi\"": BYTE 127}] | 0.0000001 | "NULL" | null           |
      | update | true | "0/16B3748" | 1016364588701 | [SHORT 21865, FLOAT -290.07166, LONG 4294967296, {}] | 0.0000001 | "NULL" | null           |
    And the source sends
      | op | transaction | ts_ms | "Full Name": ARRAY | amount: BIG_DECIMAL | "a,b": STRING | a: BIG_INTEGER |
      | delete |  |  | [{"": {"two\nlines": BOOLEAN true, data: OFFSET_TIME null}, _ops: OTHER "0\u{7f}]", MAXLEN: OFFSET_DATE_TIME 0001-01-01T13:30:03.1020472-00:30}] | null | "𑋻%s\u{0}a\u{1f}b" | -1             |
      | before |  |  | [BYTE -6, OFFSET_TIME 00:00:00-12:00, {after: OFFSET_DATE_TIME null}, LONG 5039526054053161062] | 7E+3 | "" | -1             |
      | update | "a \"b\" \\ü" | 1581223477442 | [BYTE -6, OFFSET_TIME 00:00:00-12:00, {after: OFFSET_DATE_TIME null}, LONG 5039526054053161062] | 7E+3 | "" | -1             |
    And the source sends
      | op     | transaction        | ts_ms         | "Full Name": ARRAY                         | amount: BIG_DECIMAL | "a,b": STRING | a: BIG_INTEGER |
      | delete | "9007199254740993" | 1464417665652 | [LOCAL_DATE_TIME 1950-12-16T14:51:00.8309] | 7000.00             | null          | 7              |
    And the source sends
      | op | snapshot | "Full Name": ARRAY | amount: BIG_DECIMAL | "a,b": STRING | a: BIG_INTEGER                                            |
      | delete | true | (absent) | (absent) | "名前(absent)\u{8}a\u{feff}b" | 785070003680779832028905348401068057195000220701046023433 |
      | before |  | [OTHER ""] | null | null | null                                                      |
      | update |  | [BOOLEAN false, BYTE_ARRAY "AA==", [LOCAL_TIME 00:00:00, MAP null, {"two\nlines": BIG_DECIMAL -0.460807632050065092660, id: BIG_INTEGER -700500704207071300007920344120690105221690078748060, _id: OFFSET_TIME null}, LONG -1], BYTE_ARRAY "bnVsbA=="] | 7E+3 | null | null                                                      |
      | insert |  | [{" ": BOOLEAN true}, OFFSET_TIME 10:15:00.000000001-03:30] | -884090530003.80367645784776166371375 | "縨" | null                                                      |
      | insert |  | (absent) | (absent) | "é" | 18446744073709551616                                      |
    Then the streams match the reference encoder

  Scenario: Case 210
    Given the settings
      | streamKeyTemplate | "{scope}"     |
      | payloadLayout     | FLAT          |
      | nullValueMode     | omit_and_list |
    And the entity "a\\b" with the key "data"
    And the entity's schema is "$0"
    And the entity's streamKey is " "
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | amount: MAP | name: MAP | data: LONG | _ts_ms: INT |
      | delete |  |  |  |  | {payload: FLOAT -1.1124377} | {"😀": LOCAL_DATE_TIME 4082-09-07T10:15:00.000000001, "say \"hi\"": [{}, [LONG 7835295582490085966, LONG -9039262005670201325], BIG_INTEGER null]} | 4640301858192349729 | (absent)    |
      | before |  |  |  |  | null | {_nulls: INT -2147483648} | 9223372036854775807 | (absent)    |
      | update |  |  |  |  | {} | {} | 9223372036854775807 | 1           |
      | insert | "null" | 1 | "tx-41" | 1 | {op: LOCAL_DATE 2024-12-30, __op: {naïve: SHORT -8246}} | {ID: [BOOLEAN true]} | -2719875853519305834 | (absent)    |
    Then the write fails
    Given the connection is cut after XADD 2
    When the source sends
      | op     | snapshot | transaction | ts_ms | amount: MAP                                                 | name: MAP                                                    | data: LONG           |
      | before |          |             |       | null                                                        | {}                                                           | -2281314516708989366 |
      | update |          |             |       | {"a:b": BYTE_ARRAY "AAA=", " padded ": LOCAL_TIME 10:15:00} | {_op: BYTE_ARRAY "+/+/", __op: [], key: OFFSET_DATE_TIME null} | -2281314516708989366 |
      | delete |          |             |       | {}                                                          | {amount: LOCAL_DATE_TIME 2194-11-05T00:00:00}                | 4294967296           |
      | insert | true     | "007"       | 0     | (absent)                                                    | (absent)                                                     | 3982738049958577003  |
    And the source sends
      | op | snapshot | transaction | ts_ms | amount: MAP | name: MAP | data: LONG           |
      | truncate |  |  |  | (absent) | (absent) | (absent)             |
      | insert |  | "007" | 1158261961360 | null | {data: OTHER null} | -9223372036854775808 |
      | truncate |  |  |  | (absent) | (absent) | (absent)             |
      | before |  |  |  | {_op: [{_ops: BIG_DECIMAL null, a: OFFSET_DATE_TIME 1970-01-01T03:08:55.0001+01:00}, [BOOLEAN false], [BIG_DECIMAL -0.00], LOCAL_DATE 9733-02-09], id: {}, key: {"😀": BYTE_ARRAY "/w==", "a,b": {" ": []}, a: BIG_INTEGER 1000000000000000000000000}} | {"a:b": BIG_INTEGER 18446744073709551616, 名前: BOOLEAN false, "two\nlines": []} | 0                    |
      | update |  |  |  | null | {_op: LOCAL_DATE 6837-03-11} | 0                    |
      | delete | true | "null" | 1810635127859 | {"say \"hi\"": {}, id: OTHER "123e4567-e89b-12d3-a456-426614174000"} | {key: OFFSET_DATE_TIME null, _op: OFFSET_TIME 02:15:15.1+05:30, "Full Name": {op: [{id: BIG_DECIMAL -22288700205.25006051604080692, op: BIG_DECIMAL 5260053761218356960111.6192202520097, key: BIG_DECIMAL 70670053079094.304705821305400}, {MAXLEN: LOCAL_DATE_TIME 9999-12-31T10:15:00.000000001}, {}]}} | -6794121522085610641 |
      | before |  |  |  | {id: LONG 4294967296, "a:b": BYTE 101, amount: []} | {name: BIG_DECIMAL -0.00} | 7970247630603286486  |
      | update | true | "null" | 1763370480843 | (absent) | (absent) | 7970247630603286486  |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | amount: MAP | name: MAP | data: LONG          |
      | delete |  | "null" |  | "9007199254740993" | {} | {"say \"hi\"": LOCAL_DATE 9041-01-23, ID: BYTE_ARRAY "", key: [FLOAT -4186542.5, BYTE -45, {naïve: {null: SHORT 9596, "😀": BIG_INTEGER -804527050361750}}, OTHER "a\u{1b}[31m"]} | -1                  |
      | before |  |  |  |  | {_id: LOCAL_DATE_TIME 3463-04-23T12:00:00, name: LONG -7867332305181830076} | null | 4869887907787322052 |
      | update | true |  |  |  | (absent) | (absent) | 4869887907787322052 |
      | before |  |  |  |  | {} | {"say \"hi\"": {"": BIG_INTEGER -80006460133249907002101924001501140857004702996525034002, _nulls: LOCAL_DATE_TIME 8399-09-03T02:15:15.1, key: LOCAL_TIME 18:13:37.089185707}} | 45354023052896733   |
      | update |  | "null" | 1918076158599 |  | (absent) | (absent) | 45354023052896733   |
    Then the streams match the reference encoder

  Scenario: Case 211
    Given the settings
      | metadataFieldPrefix       | "§"    |
      | nullSentinel              | "\\N"  |
      | binaryEncoding            | base64 |
      | emitMarkerEvents          | true   |
      | trimApproximate           | false  |
      | pipelineBatchSize         | 3      |
      | trimMinIdRetentionSeconds | -1     |
    And the entity "orders" with the key "say \"hi\""
    When the source sends
      | op | transaction | ts_ms | _Op: ARRAY | z: OFFSET_DATE_TIME | amount: ARRAY | "say \"hi\"": INT | __op: OFFSET_TIME | 2: STRING  |
      | insert |  |  | [[OTHER "42"], FLOAT 2.2678352e24, LONG 702852105453502205] | 2024-12-30T15:06:41.700+00:00 | [[{_op: BIG_DECIMAL 0E+3, null: LOCAL_TIME 12:38:46.803}], STRING "", BYTE -40] | 1000 | 11:05:07.0850-08:00 | "étrue"   |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)   |
      | before |  |  | [] | 2118-02-16T10:15:00.000000001+05:30 | [{__proto__: LOCAL_DATE 7013-07-10}, OFFSET_DATE_TIME 9999-12-31T00:00:00+05:30, FLOAT -1042221100000.0] | -230534275 | 10:15:00-03:30 | "AdatrueZ" |
      | update | "a \"b\" \\ü" | 0 | [BIG_DECIMAL null] | null | [] | -230534275 | null | "\u{0}"    |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _Op: ARRAY | z: OFFSET_DATE_TIME | amount: ARRAY | "say \"hi\"": INT | __op: OFFSET_TIME | 2: STRING            |
      | insert | true |  |  | "tx-41" | -1 | [LOCAL_DATE_TIME 8669-11-05T19:20:05.317, OTHER "שלום"] | 4337-04-15T10:15:00+05:30 | [[[[[[[[[[[[[[[[[BYTE -128]]]]]]]]]]]]]]]]] | 1128221651 | 01:53:21.09504771+05:45 | null                 |
      | before |  |  |  |  |  | [OFFSET_TIME 00:17:08.71779-12:00] | 1969-12-31T23:59:20Z | [BIG_INTEGER 80070091070400081186520519340800000961020003278779030725590] | -1190656501 | 10:15:00Z | "aZ__NULL__*"        |
      | update | true | "007" | 1864246393287 | "9007199254740993" |  | [OTHER "\r\n", OTHER "{\"a\":1}𝶾", [LONG 9223372036854775807, DOUBLE -4.4201939063525505e-241, {null: {__op: LOCAL_TIME 10:15:00.000000001, " ": SHORT -29338}, "*": DOUBLE 2.6554192475225682e-300}, LOCAL_TIME 10:15:00]] | 6729-01-23T14:04:05.8071+05:45 | [BIG_DECIMAL 0E-15, DOUBLE 3.1822596206310224e91, LOCAL_DATE_TIME 1970-01-01T23:59:59.999999999, OTHER "123e4567-e89b-12d3-a456-426614174000"] | -1190656501 | null | "\u{1b}[31m\u{8}::*" |
      | before |  |  |  |  |  | null | 1969-12-31T10:15:00+00:00 | [[[[[[[[[[[[LONG 0]]]]]]]]]]]] | 1701109197 | 18:21:05.72+01:00 | "\""                 |
      | update |  | "007" |  | "tx-41" |  | (absent) | (absent) | (absent) | 1701109197 | (absent) | (absent)             |
      | update | true |  |  | "tx-41" |  | (absent) | (absent) | (absent) | 401077640 | (absent) | (absent)             |
      | insert | true |  |  |  |  | [[LOCAL_TIME null], LONG -1, BIG_DECIMAL -74207261.409004040804079242301, BIG_DECIMAL -70750396280356302068632.74806231237670] | 6813-11-25T10:15:00.000000001-03:30 | [] | 1629246168 | 11:26:30.06-12:00 | " "                  |
      | insert | true |  |  |  |  | (absent) | (absent) | (absent) | 7 | (absent) | (absent)             |
    Given the entity "$1" with the key " padded "
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | id: BYTE_ARRAY | " padded ": LONG     |
      | before |  |  |  |  | "6FyhNc4jr3VvLW1g5f4+f7H3ej+rMbrKnL2ejXdlFylwJ78ghdaq+dRTZnwi3jJdMNMJe0yvRcpsixHcrAM/+w30N+Hbi5F6RaVoy8Bu37GAAedb+jDgn++aDRxh8JW9G5P03fmPD64HTlX6gpM4xof9YGEw0MzFYepmEg==" | -1                   |
      | update |  | "null" |  |  | null | -1                   |
      | delete | true | "a \"b\" \\ü" | 1439186458817 |  | "AA==" | 9223372036854775807  |
      | delete |  |  |  |  | "bnVsbA==" | 8060641851351760965  |
      | before |  |  |  |  | "nS9InzNbrztlJ6uFr7o3heV166yTKlX04kNqKL3osW3b/zkQIo6XfZ0hhl/a0EnoU9DlPiWquu0+V7DGxBOc" | -8102363426170332257 |
      | update |  |  |  | "a \"b\" \\ü" | (absent) | -8102363426170332257 |
      | delete |  |  |  |  | "" | -101860445778845747  |
    And the source sends
      | op     | snapshot | transaction   | ts_ms            | snapshot transaction | snapshot ts_ms | id: BYTE_ARRAY | " padded ": LONG     |
      | insert |          | "0/16B3748"   | 9007199254740991 | "null"               | 1847117878779  | (absent)       | -3084655819304283945 |
      | before |          |               |                  |                      |                | "ww=="         | 9223372036854775807  |
      | update | true     |               |                  |                      |                | (absent)       | 9223372036854775807  |
      | before |          |               |                  |                      |                | ""             | -1                   |
      | update |          | "a \"b\" \\ü" |                  |                      |                | ""             | -1                   |
    Then the streams match the reference encoder

  Scenario: Case 212
    Given the settings
      | payloadLayout             | Json   |
      | includeBeforeImage        | false  |
      | emitMarkerEvents          | true   |
      | trimStrategy              | MAXLEN |
      | trimMinIdRetentionSeconds | 86400  |
      | trimMaxLen                | 0      |
    And the entity "a.b" with the keys "op", "before"
    And the key mapping
      | keys | ["before","back\\slash"] |
    When the source sends
      | op | transaction | ts_ms | op: BIG_INTEGER | before: LONG | "back\\slash": ARRAY | _Op: ARRAY                                                   |
      | delete |  |  | null | 9007199254740993 | [BYTE -128] | [{__proto__: LONG null, 名前: {z: [STRING "𗽙", SHORT 4128, BIG_DECIMAL 8039429299900.18003604030034056527E+21], "Full Name": {}}}, BYTE_ARRAY "q83v"] |
      | insert |  |  | 3386 | -5834436708755937799 | [] | [LOCAL_DATE_TIME 0099-12-31T17:03:21.01139040, STRING ":"]   |
      | before |  |  | 1000000000000000000000000 | -1 | [LOCAL_DATE 9343-12-04, LONG 7195835194266577670] | [OFFSET_DATE_TIME 1582-10-10T15:56:44.9097+05:30, OFFSET_DATE_TIME null, {_nulls: FLOAT 3.5273894e-26, " ": {}}] |
      | insert | "tx-41" | 9007199254740991 | 1000000000000000000000000 | -1 | [LOCAL_DATE 9343-12-04, LONG 7195835194266577670] | [LOCAL_DATE_TIME 2024-02-29T02:15:15.1]                      |
      | before |  |  | -94353609050097979451486405804200467564708705990439560506 | null | [{}, LOCAL_DATE_TIME 0001-01-01T03:31:24.00, {MAXLEN: [BIG_DECIMAL 309001060940387090050037.709224001, {}, [DOUBLE 1e21, LONG -5513349417705770533, OFFSET_DATE_TIME 1969-12-31T06:35:29.01+01:00, BIG_DECIMAL 0.890006077661003804013E+6]]}, STRING "a\u{feff}b"] | []                                                           |
      | update | "1e3" | 1924476410101 | -94353609050097979451486405804200467564708705990439560506 | null | [{}, LOCAL_DATE_TIME 0001-01-01T03:31:24.00, {MAXLEN: [BIG_DECIMAL 309001060940387090050037.709224001, {}, [DOUBLE 1e21, LONG -5513349417705770533, OFFSET_DATE_TIME 1969-12-31T06:35:29.01+01:00, BIG_DECIMAL 0.890006077661003804013E+6]]}, STRING "a\u{feff}b"] | (absent)                                                     |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 213
    Given the settings
      | payloadLayout   | Json       |
      | nullValueMode   | SENTINEL   |
      | binaryEncoding  | HEX        |
      | trimApproximate | true       |
      | trimStrategy    | MAXLEN     |
      | trimMaxLen      | 2147483647 |
    And the entity "{x}" with the keys "payload", "__proto__"
    And the entity's schema is " "
    And the entity's streamKey is " own key "
    And XADD 3 is answered with the error "ERR the stream is unwell"
    When the source sends
      | op | snapshot transaction | snapshot ts_ms | payload: INT | before: ARRAY | amount: LOCAL_TIME | "Full Name": LOCAL_DATE_TIME | MAXLEN: LONG | __proto__: SHORT | 2: ARRAY                                      |
      | insert |  |  | -42112314 | (absent) | (absent) | (absent) | (absent) | 25939 | (absent)                                      |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                      |
      | before |  |  | -2147483648 | [BIG_INTEGER 1000000000000000000000000, BOOLEAN true, {}] | 10:15:00 | 9999-12-31T00:00:00 | 7915680121712240842 | 32767 | null                                          |
      | insert |  |  | -2147483648 | [OTHER "NaNᇻ\"NULL", {name: [LOCAL_DATE 1582-10-10, STRING "a\u{2028}b\\u0041{\"a\":1}"], tenant: BIG_DECIMAL 7000, payload: {}}] | 10:15:00.000000001 | 0001-01-01T10:15:00.000000001 | -1 | 32767 | []                                            |
      | delete | "0/16B3748" | -1 | 1 | [] | 19:23:08.40 | 1582-10-10T02:49:14 | 9007199254740993 | 32767 | [[], OTHER "\\n", DOUBLE 0.30000000000000004] |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 214
    Given the settings
      | payloadLayout             | JSON    |
      | nullSentinel              | "<nil>" |
      | binaryEncoding            | BASE64  |
      | emitMarkerEvents          | false   |
      | trimStrategy              | minid   |
      | trimMinIdRetentionSeconds | 2592000 |
    And the key "表" holds a string
    And the entity "表" with the key "a,b"
    And the entity's streamKey is " "
    And the key mapping
      | prefix    | "$1"   |
      | suffix    | ".v1"  |
      | separator | "::"   |
      | keys      | ["名前"] |
    When the source sends
      | op     | snapshot | transaction   | ts_ms | op: OTHER                              | "a.b": OTHER | "a,b": OTHER                           | "say \"hi\"": BYTE | 名前: FLOAT     |
      | insert |          | "a \"b\" \\ü" |       | "POINT (1 2)"                          | "ǔ"          | "123e4567-e89b-12d3-a456-426614174000" | null               | 0             |
      | insert | true     | "0/16B3748"   | -1    | "\"<now>1"                             | "0"          | "123e4567-e89b-12d3-a456-426614174000" | null               | -7.3929794e31 |
      | before |          |               |       | "007\t\u{1b}[31mᏯ"                     | null         | null                                   | 127                | 0.1           |
      | update |          |               |       | (absent)                               | (absent)     | null                                   | (absent)           | 0.1           |
      | insert |          |               |       | "123e4567-e89b-12d3-a456-426614174000" | "𔣘ठa\r\n"    | "42"                                   | -128               | 1.659491e-19  |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | op: OTHER | "a.b": OTHER | "a,b": OTHER | "say \"hi\"": BYTE | 名前: FLOAT   |
      | truncate |  | "0/16B3748" | 1203653172042 |  |  | (absent) | (absent) | (absent) | (absent) | (absent)    |
      | before |  |  |  |  |  | "42" | "42" | "\\" | 107 | 0.039338544 |
      | update |  | "1e3" |  |  |  | "123e4567-e89b-12d3-a456-426614174000" | "</b>&amp;" | "\\" | null | 0.039338544 |
      | delete |  |  |  | "9007199254740993" | 1077988112095 | "" | ":" | ":\\" | -1 | 16777216    |
      | insert | true |  |  |  |  | "42" | "POINT (1 2)" | ";\u{1b}[31m" | -62 | null        |
      | before |  |  |  |  |  | "POINT (1 2)" | null | null | 23 | -0.0        |
      | update |  | "tx-41" | 1098731335610 | "null" | 1439998157110 | null | "42" | null | -97 | -0.0        |
    Then the write fails
    When the source inserts
      | snapshot transaction | snapshot ts_ms | op: OTHER       | "a.b": OTHER  | "a,b": OTHER | "say \"hi\"": BYTE | 名前: FLOAT  |
      | "9007199254740993"   | 0              | "\u{7f}/,[שלום" | "POINT (1 2)" | "a\u{1f}b"   | -128               | -4.5722e29 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 215
    Given the settings
      | streamKeyPrefix    | "ü $1\\" |
      | payloadLayout      | JSON     |
      | includeBeforeImage | true     |
      | emitMarkerEvents   | false    |
      | trimApproximate    | false    |
      | trimStrategy       | MAXLEN   |
      | trimMaxLen         | 1000     |
    And the connection setting databaseName is "4"
    And the entity "表" with the keys "amount", "before"
    And the entity's streamKey is ""
    And the key mapping
      | prefix | ADR         |
      | keys   | ["a:b","a"] |
    When the source inserts
      | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a:b": OFFSET_TIME | ID: MAP | a: ARRAY | amount: BIG_INTEGER | before: BIG_INTEGER                                   |
      | "tx-41" | 1851614603464 | "9007199254740993" | 0 | 05:20:36+05:30 | {} | [SHORT 22448, {" ": [STRING "Ada"]}, FLOAT -7.609334e34] | 1000000000000000000000000 | 35905600420075024480955822840037350900201688064406950 |
      | |  | "tx-41" | 1001072312735 | 00:17:41.202360Z | null | [{"😀": BIG_INTEGER -600098004047052811876, "a,b": OFFSET_TIME 23:46:37.899+00:00, "": LONG null}, MAP null, LOCAL_DATE_TIME 4439-04-27T05:12:47] | null | null                                                  |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | "a:b": OFFSET_TIME | ID: MAP | a: ARRAY | amount: BIG_INTEGER | before: BIG_INTEGER                       |
      | before |  |  |  |  | (absent) | {} | [{__proto__: LOCAL_DATE_TIME 2619-08-24T23:59:59.999999999}, LONG null, LOCAL_DATE_TIME 2942-07-06T11:36:29.97519] | 18446744073709551616 | null                                      |
      | update |  | "0/16B3748" |  | "9007199254740993" | (absent) | {MAXLEN: LOCAL_DATE 4937-06-09, "Full Name": FLOAT 9.6535755e27, tenant: {_op: {__op: [], _op: [LOCAL_DATE_TIME 1969-12-31T14:25:14.47, DOUBLE -0.0, LOCAL_DATE null, SHORT 32767]}, name: {}, "a.b": [BIG_INTEGER 11213047020520010252740001241780200005376, LOCAL_DATE 4328-12-19, OTHER "\u{7f}ՄéAda"]}} | [{__proto__: LOCAL_DATE_TIME 2619-08-24T23:59:59.999999999}, LONG null, LOCAL_DATE_TIME 2942-07-06T11:36:29.97519] | 18446744073709551616 | null                                      |
      | delete |  | "a \"b\" \\ü" | 1 | "007" | null | {z: BYTE 60, a: []} | [{}, BYTE_ARRAY "+/+/"] | 7 | 62007065000000216995558007008007407490097 |
      | insert |  |  |  |  | 00:00:00+01:00 | {ID: FLOAT -3.4019458e-35, data: OFFSET_DATE_TIME 3059-12-26T09:39:42.631+05:45, "say \"hi\"": BYTE_ARRAY "bRImTw=="} | [INT 0, {}] | 7 | null                                      |
      | before |  |  |  |  | 09:25:59.406411-08:00 | {null: BYTE_ARRAY null} | [BYTE_ARRAY "bnVsbA==", OFFSET_DATE_TIME null, STRING "😀ྶ𙈔", BIG_DECIMAL 0E-15] | 50606 | 7000001830501045540022                    |
      | insert | true |  |  |  | 09:25:59.406411-08:00 | null | [BYTE_ARRAY "bnVsbA==", OFFSET_DATE_TIME null, STRING "😀ྶ𙈔", BIG_DECIMAL 0E-15] | 50606 | 7000001830501045540022                    |
      | insert |  | "null" | 1208913755607 |  | 15:48:21.43000004-00:30 | {_nulls: [OTHER "伶6\n\u{10ffff}", OFFSET_TIME 14:23:13.0+01:00, [[], ARRAY null, LOCAL_DATE_TIME 1970-01-01T00:00:00, BYTE_ARRAY "+/+/"], [INT 7, SHORT -1, {2: LOCAL_DATE_TIME 3667-08-13T10:15:00.000000001}, LONG 1150992480590535563]]} | [{__op: [{}]}, OFFSET_DATE_TIME 1822-03-11T10:47:43.7802064+05:30, LOCAL_DATE_TIME null] | -1 | -1                                        |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 216
    Given the settings
      | streamKeyPrefix     | cdc                    |
      | streamKeyTemplate   | "{Scope}.{collection}" |
      | payloadLayout       | JSON                   |
      | jsonFieldName       | _op                    |
      | metadataFieldPrefix | "meta."                |
      | nullValueMode       | SENTINEL               |
      | binaryEncoding      | BASE64                 |
    And the entity "Order Items" with the keys "a.b", "ID"
    And the entity's schema is ""
    And the key mapping
      | prefix | ADR   |
      | suffix | ".v1" |
    When the source sends
      | op | "*": MAP | key: OTHER | null: BYTE | _nulls: MAP | "a.b": BIG_INTEGER | ID: BIG_INTEGER |
      | before | {" ": DOUBLE 100} | null | -1 | {10: BYTE_ARRAY "tlI7q8SJ", naïve: [LOCAL_TIME 10:15:00, []], "": [INT 0, DOUBLE -1.3999048144116843e91, [[INT 2147483647, LOCAL_TIME null, BIG_DECIMAL 0E+3], BYTE -1, {__proto__: BIG_INTEGER null, before: DOUBLE 1e-7}, BIG_INTEGER -16409023550], {"say \"hi\"": LOCAL_DATE_TIME 9710-07-09T22:15:41.2}]} | 18446744073709551616 | -1              |
      | update | {name: BYTE_ARRAY "bnVsbA=="} | "𘠱𖭅𛪑*Ada" | -1 | {_ops: {}, "a\|b": INT 2147483647, before: [OFFSET_DATE_TIME 9999-12-31T00:00:00-08:00, BYTE_ARRAY "bnVsbA==", INT 2140379473, BOOLEAN true]} | 18446744073709551616 | -1              |
    Then the streams match the reference encoder

  Scenario: Case 217
    Given the settings
      | payloadLayout       | JSON          |
      | metadataFieldPrefix | "§"           |
      | nullValueMode       | omit_and_list |
      | binaryEncoding      | BASE64        |
      | includeBeforeImage  | false         |
    And the entity "a::b" with the key "_Op"
    And the entity's schema is dbo
    When the source sends
      | op | transaction | ts_ms | _nulls: ARRAY | tenant: ARRAY | naïve: ARRAY | ID: STRING | _Op: INT    |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent) | (absent)    |
      | insert |  |  | [OFFSET_DATE_TIME 2024-02-29T08:37:17.02+05:30, DOUBLE null] | [BYTE 0, LOCAL_DATE 0099-12-31] | [] | "::\u{10ffff}%s1.0E7" | 2147483647  |
      | before |  |  | [OFFSET_TIME 23:59:59.999999999-08:00, DOUBLE NaN, BYTE -128] | null | [BIG_DECIMAL 0.0020940501940003708E+36] | "\\u0041ꐊ23.50a\u{85}b" | -2101100226 |
      | update | "9007199254740993" | 1630768076986 | [BOOLEAN true, BYTE_ARRAY "rXvamL/s"] | [[BYTE_ARRAY "AAA="], [OFFSET_DATE_TIME 1969-12-31T10:15:00.000000001-03:30, LOCAL_DATE_TIME 2024-02-29T23:59:59.999999999], LOCAL_DATE 1727-11-20, [OFFSET_DATE_TIME 2024-12-30T02:15:15.1-03:30]] | [] | "Ya\u{c}b" | -2101100226 |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _nulls: ARRAY | tenant: ARRAY | naïve: ARRAY | ID: STRING | _Op: INT    |
      | insert | true |  |  |  |  | [] | [{"😀": BYTE_ARRAY "903g"}] | [LOCAL_DATE 4234-09-19, {"a,b": [[BYTE 41, SHORT -32768, LOCAL_DATE_TIME 1582-10-10T12:00:00, STRING ""], OFFSET_TIME 19:45:37.42804090+05:45, {_op: BYTE -128, "back\\slash": BYTE_ARRAY "/w=="}, [FLOAT 3.4028235e38]]}] | "{}</b>&amp;" | 7           |
      | delete |  | "9007199254740993" | 1318218947655 | "9007199254740993" |  | (absent) | (absent) | (absent) | (absent) | -789333057  |
      | insert |  |  |  | "tx-41" | 9007199254740991 | (absent) | (absent) | (absent) | (absent) | -2147483648 |
      | insert | true | "a \"b\" \\ü" |  |  |  | [INT -2147483648, [[BOOLEAN true, BYTE_ARRAY ""], BIG_INTEGER 71483091034461707752947302, {}], {10: STRING "</b>&amp;", _nulls: {amount: BYTE_ARRAY "grQj572X65CnVZmAqi/QdBK9ntZ06cGTsyHsUVBQ/nl6UDWy5XLtqQMntRV2EiX3sJ0yf0d1/GC/T1qAv3yClixzHDIyc/1Qo3U6e6jsoP+Fc80VBXDIbbAibx+J6dfSs2e9ZW+8B9Th2Kf7CDPmBQOO2Rb0Zu7u4FYBA5NX"}}, LONG 3293504271188553547] | [BIG_DECIMAL 0.0000001, BIG_INTEGER -10556070060837086027190097003462039387395721] | null | "\\n" | -535577990  |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _nulls: ARRAY | tenant: ARRAY | naïve: ARRAY | ID: STRING | _Op: INT    |
      | before |  |  |  |  |  | [] | null | null | "" | 1596052907  |
      | update | true |  |  | "1e3" | 1377250417240 | [[]] | [STRING "𚔱[1]", [INT -154049228, BOOLEAN true, OFFSET_DATE_TIME 0099-12-31T23:59:59.999999999Z, BIG_INTEGER 18446744073709551616], BIG_INTEGER 7] | [FLOAT NaN, []] | "a\u{2028}b</b>&amp;" | 1596052907  |
      | delete |  | "1e3" | 1978399669697 | "null" | 9007199254740991 | null | [OTHER "a"] | [] | "\t" | -1996412667 |
      | before |  |  |  |  |  | [] | [] | [{"two\nlines": FLOAT 4052.7346, 10: [[LOCAL_TIME 20:46:00.605, OFFSET_TIME 20:46:50.03-00:30, BOOLEAN false, DOUBLE NaN], INT 1, LOCAL_DATE_TIME 1970-01-01T10:01:22.703853208]}, OFFSET_TIME 20:49:18.00-08:00, LOCAL_TIME 00:00:00] | "" | 1806599158  |
      | update |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | 1806599158  |
      | delete |  |  |  |  |  | [] | [BOOLEAN false, INT null, BYTE 0] | [[{"say \"hi\"": {}, "a.b": LONG 9007199254740993, " padded ": LONG 861685449374379160}, {"two\nlines": FLOAT Infinity, 10: LOCAL_DATE 0844-07-27}, []], [], OFFSET_TIME 10:15:00.000000001-08:00, LOCAL_TIME 13:28:40.76682] | "[1]\u{1}é" | 1000        |
      | insert |  | "1e3" | -1 |  |  | (absent) | (absent) | (absent) | (absent) | 0           |
    And the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | _nulls: ARRAY | tenant: ARRAY | naïve: ARRAY | ID: STRING | _Op: INT    |
      | insert |  | "tx-41" |  |  | [] | [[], LOCAL_DATE_TIME 0099-12-31T23:59:59.999999999, [], BYTE_ARRAY ""] | [[]] | "[1]" | 2089125160  |
      | before |  |  |  |  | [] | null | null | "::" | 1102887727  |
      | update |  | "null" |  |  | [LOCAL_DATE 0031-02-02] | null | [FLOAT -0.0, BYTE -1, BYTE 46, DOUBLE 0.1] | "%s$1é*" | 1102887727  |
      | truncate |  |  | "0/16B3748" | 0 | (absent) | (absent) | (absent) | (absent) | (absent)    |
      | insert |  |  |  |  | [OFFSET_TIME 10:15:00.000000001-00:30] | [] | [BIG_DECIMAL 7000, BIG_INTEGER -950, DOUBLE 6.3130450691417725e128, LOCAL_DATE 2024-12-30] | "1.0E7" | 7           |
      | before |  |  |  |  | [[OFFSET_TIME 12:00:00+05:45, LOCAL_TIME 11:49:17]] | [] | null | "\u{1b}[31m𞧔" | -1501315694 |
      | insert | true |  | "9007199254740993" | -1 | [LOCAL_TIME 07:37:42, STRING "", LOCAL_DATE 8588-10-11, [LOCAL_TIME 02:15:15.1, STRING "<now>null", BYTE_ARRAY "bnVsbA=="]] | [{after: {" ": {key: OFFSET_TIME 10:15:00-03:30, "a\|b": LONG -9223372036854775808, id: BYTE_ARRAY ""}, "back\\slash": LOCAL_DATE 5315-12-16}}] | [{naïve: FLOAT 0.1}] | "{entity}$1๎" | -1501315694 |
      | truncate |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent)    |
    Then the streams match the reference encoder

  Scenario: Case 218
    Given the settings
      | payloadLayout      | FLAT          |
      | nullValueMode      | OMIT_AND_LIST |
      | binaryEncoding     | hex           |
      | includeBeforeImage | true          |
      | trimApproximate    | false         |
    And the entity "naïve" with the key "10"
    And the entity's schema is "Ünï.code"
    And the entity's pipelineBatchSize is 1
    And the connection is cut before XADD 2
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | null: SHORT | _nulls_: LOCAL_TIME | after: BYTE | 10: BIG_INTEGER | "a:b": BYTE_ARRAY | op: ARRAY                                         |
      | insert | true | "9007199254740993" | 9007199254740991 | "1e3" | -2373 | 19:41:44.784476 | 0 | 18446744073709551616 | "0hcGtLESFew4m4Gg6sUAYYYizFpEcqZZ9pPRnRjHw2OH1Mr2Vt4iYH40QvM08Yv0BSbVITFDMCkhG+fdM9tM1uZ8Wg==" | [FLOAT null]                                      |
      | insert |  | "null" | 1906081077622 |  | (absent) | (absent) | (absent) | 1000000000000000000000000 | (absent) | (absent)                                          |
      | before |  |  |  |  | -32768 | 10:15:00.000000001 | 6 | -79220474503634600207020607410087383080876 | "vDWZsnE=" | []                                                |
      | update |  | "1e3" | 1717125276200 |  | -2956 | 02:15:15.1 | null | -79220474503634600207020607410087383080876 | "ieHKo1KdpQ==" | [[[[[[[[[[[[BYTE_ARRAY "2gJEpODF+g=="]]]]]]]]]]]] |
    Given the entity "a\\b" with the keys "amount", "op"
    And the entity's schema is "$0"
    When the source sends
      | op | snapshot | transaction | ts_ms | _nulls_: ARRAY | amount: INT | "say \"hi\"": LOCAL_TIME | op: BIG_INTEGER | "a.b": ARRAY                                                 |
      | insert |  | "null" |  | [FLOAT Infinity, OFFSET_DATE_TIME 0448-01-17T00:00:00-08:00] | 1216654362 | 10:15:00.000000001 | -1 | [BYTE -128]                                                  |
      | delete |  |  |  | (absent) | -1760520483 | (absent) | null | (absent)                                                     |
      | before |  |  |  | [] | 2147483647 | 15:20:03.9 | 7 | [[BIG_DECIMAL 392.1090E-18, DOUBLE 7.924710681188396e146, INT 125404303]] |
      | update | true | "tx-41" | 1138847506164 | [] | 2147483647 | 00:00:00 | 7 | [BIG_INTEGER null, BOOLEAN false, OFFSET_DATE_TIME null, SHORT 7930] |
      | before |  |  |  | [BYTE_ARRAY "XB1dt2PhgsPg0qv0BUySGRuNkCftztW8FxQxsRecyn4NzhLCs6INLSp4O74oBcgYK8TO7Sn1uV0iPVKZ4/c="] | 2135835232 | null | 6318890 | [BIG_DECIMAL 7E+3]                                           |
      | update |  |  |  | [BIG_INTEGER 7250430706802970249902959600450970633284048403558908, LOCAL_DATE 1837-01-19, LOCAL_DATE_TIME 6954-05-19T19:40:23.530082, BYTE_ARRAY "q83v"] | 2135835232 | 14:29:22.100045 | 6318890 | []                                                           |
      | delete |  | "null" | -1 | [DOUBLE -0.0, OTHER "42"] | 982366786 | 02:15:15.1 | 889300702308520068374231400208736082400195940401854436019404 | [LONG 4294967296, {"a:b": LOCAL_TIME null}, OFFSET_DATE_TIME 3565-12-17T22:30:17.296423+05:30, []] |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _nulls_: ARRAY | amount: INT | "say \"hi\"": LOCAL_TIME | op: BIG_INTEGER | "a.b": ARRAY                                                 |
      | delete | true |  |  | "007" | 1273591764341 | [OFFSET_DATE_TIME 1582-10-10T10:15:00.000000001+14:00, FLOAT -2925223.8, OTHER "a\u{2028}b", DOUBLE 3.5750071920273884e-286] | -2147483648 | 04:32:17.50 | 7 | [[{"a,b": OFFSET_DATE_TIME 1969-12-31T10:15:00.000000001+05:45, _id: INT 1000}], BYTE_ARRAY "dUPX"] |
      | before |  |  |  |  |  | [BIG_DECIMAL -52658500800048071978.4251263061361, {__op: [STRING "-0", BYTE 0]}] | 1592280630 | 10:50:20 | null | [{__proto__: STRING "\u{8}", null: [SHORT 32767, LOCAL_DATE_TIME 2024-02-29T07:39:11.0136403, BYTE_ARRAY ""], MAXLEN: {_op: LOCAL_TIME 23:59:59.999999999, __proto__: [BOOLEAN true, LOCAL_TIME 23:59:59.999999999, INT null], "": BYTE_ARRAY "YQlm"}}, INT -1635634678] |
      | update |  |  |  |  |  | [] | 1592280630 | 00:00:00 | null | [STRING "{\"a\":1}"]                                         |
      | before |  |  |  |  |  | [{}] | -1726836751 | 05:57:13 | 73330201697909067610001 | [[{"say \"hi\"": LONG 8087747457902208824, 名前: OTHER "</b>&amp;𜑟\r\n:/", "": BYTE_ARRAY "/w=="}, BIG_DECIMAL -8484090008.003550E-33, [OFFSET_DATE_TIME 1970-01-01T20:45:13Z, DOUBLE 4.9E-324, {amount: LONG -1}]], BIG_DECIMAL 7E+3, {}, SHORT null] |
      | update |  | "null" | 1 | "007" | 0 | [[LOCAL_DATE_TIME 2024-02-29T13:37:14.71501045, FLOAT 3.4028235e38, BOOLEAN false, [LOCAL_TIME null, LOCAL_TIME 23:44:38.08036, OFFSET_DATE_TIME 1969-12-31T05:21:16.0300+14:00, DOUBLE NaN]], []] | -1726836751 | 02:15:15.1 | 73330201697909067610001 | null                                                         |
      | insert |  |  |  |  |  | [SHORT 32353, OTHER "POINT (1 2)"] | -2044178511 | null | 18446744073709551616 | [BIG_DECIMAL 7000.00, BOOLEAN false, [], {2: [[OTHER "POINT (1 2)", FLOAT 0.1], OFFSET_DATE_TIME 2024-02-29T22:23:15-12:00], 名前: OTHER "42", "😀": BYTE 30}] |
      | delete |  | "1e3" | 0 |  |  | [] | null | 10:15:00.000000001 | 306010396 | null                                                         |
    Then the streams match the reference encoder

  Scenario: Case 219
    Given the settings
      | streamKeyTemplate  | "{prefix}:{scope}:{collection}" |
      | payloadLayout      | flat                            |
      | nullValueMode      | sentinel                        |
      | includeBeforeImage | true                            |
      | trimApproximate    | true                            |
      | trimMaxLen         | 1                               |
    And the entity "a::b" with the key "key"
    And the entity's pipelineBatchSize is -1
    And the connection is cut after XADD 4
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a,b": LOCAL_DATE | key: INT | "a\|b": MAP | id: LOCAL_TIME     |
      | delete | true | "a \"b\" \\ü" | 1505955163548 | "null" | 1279035006122 | 1969-12-31 | 0 | {"a.b": FLOAT -1075587200000.0} | 12:00:00           |
      | before |  |  |  |  |  | 0001-01-01 | 2147483647 | null | null               |
      | update | true |  |  | "1e3" | 1 | 0071-12-01 | 2147483647 | {null: SHORT 20023} | 10:15:00.000000001 |
      | before |  |  |  |  |  | 4383-12-01 | 1000 | {"two\nlines": SHORT 32767, "back\\slash": {"😀": {}, tenant: BYTE_ARRAY "+/+/", naïve: LOCAL_TIME 02:15:15.1}} | 10:15:00.000000001 |
      | update | true | "0/16B3748" | 1423838949334 |  |  | 4383-12-01 | 1000 | {"two\nlines": SHORT 32767, "back\\slash": {"😀": {}, tenant: BYTE_ARRAY "+/+/", naïve: LOCAL_TIME 02:15:15.1}} | 10:15:00.000000001 |
      | before |  |  |  |  |  | 1969-12-31 | 2043302484 | {} | 10:15:00           |
      | insert |  |  |  |  |  | null | 2043302484 | {tenant: BYTE_ARRAY "/w==", 名前: OFFSET_DATE_TIME 7129-03-28T02:54:21.90647+01:00, "": {"two\nlines": STRING "😀İa\u{c}b/", "": OFFSET_TIME 00:00:00+01:00}} | 15:55:04.68992     |
      | before |  |  |  |  |  | 0561-08-04 | null | {" ": FLOAT 3.9058046e-5, naïve: {payload: {"a\|b": BYTE -79}, _nulls: SHORT null, data: BIG_INTEGER 7}} | 21:31:14.3084100   |
      | update |  |  |  |  |  | 4558-10-16 | null | null | 23:59:59.999999999 |
      | insert |  |  |  | "null" |  | 1582-10-10 | -197667147 | {MAXLEN: FLOAT 3.4028235e38, " ": LOCAL_DATE_TIME 4827-08-11T10:15:00.000000001} | 09:56:42.174000    |
    And the source sends
      | op       | snapshot | snapshot transaction | "a,b": LOCAL_DATE | key: INT    | "a\|b": MAP                                     | id: LOCAL_TIME |
      | insert   | true     | "a \"b\" \\ü"        | 8625-04-21        | -1454171433 | {2: OFFSET_DATE_TIME 5377-01-02T12:00:00+05:45} | 02:09:34.03608 |
      | truncate |          |                      | (absent)          | (absent)    | (absent)                                        | (absent)       |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a,b": LOCAL_DATE | key: INT | "a\|b": MAP | id: LOCAL_TIME     |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent) | (absent)           |
      | insert | true | "1e3" | 1896517812358 |  |  | 1281-01-28 | 0 | {} | 00:00:00           |
      | delete | true | "007" | 1 | "9007199254740993" |  | 1970-01-01 | -2147483648 | {_id: {"a,b": OFFSET_DATE_TIME 9999-12-31T00:00:00-08:00}, "say \"hi\"": [BIG_DECIMAL null], name: LOCAL_TIME 17:48:42.42709} | 00:00:00           |
      | insert |  | "1e3" | 9007199254740991 | "007" | 1180974973885 | 9148-03-20 | -1 | {MAXLEN: OTHER "123e4567-e89b-12d3-a456-426614174000"} | 15:14:49.041870217 |
    Given the connection is cut before XADD 1
    When the source inserts
      | snapshot | transaction        | ts_ms         | "a,b": LOCAL_DATE | key: INT | "a\|b": MAP | id: LOCAL_TIME |
      | true     | "9007199254740993" | 1051133342591 | 9998-10-28        | null     | {}          | null           |
    Then the streams match the reference encoder

  Scenario: Case 220
    Given the settings
      | jsonFieldName    | _op    |
      | binaryEncoding   | BASE64 |
      | emitMarkerEvents | false  |
    And the entity "%s" with the keys "a", "*"
    And the entity's pipelineBatchSize is 1
    And the key mapping
      | prefix    | ADR  |
      | separator | "::" |
    When the source sends
      | op       | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | a: BIG_INTEGER                                         | "*": LONG           |
      | delete   |          | "0/16B3748"        | 1             | "1e3"                | 1596523787142  | -91006283720500738904004050862102747105768680744045060 | 9223372036854775807 |
      | truncate |          | "9007199254740993" | 1284827928442 |                      |                | (absent)                                               | (absent)            |
      | before   |          |                    |               |                      |                | 0                                                      | 910360626995981854  |
      | update   | true     |                    |               |                      |                | 0                                                      | 910360626995981854  |
      | delete   |          |                    |               |                      |                | 8376402059                                             | 5832193061734779593 |
      | truncate |          |                    |               | "tx-41"              | 1              | (absent)                                               | (absent)            |
    Then the streams match the reference encoder

  Scenario: Case 221
    Given the settings
      | nullSentinel    | null  |
      | trimApproximate | false |
    And the entity "$1" with the key "MAXLEN"
    And the entity's schema is dbo
    And the entity's streamKey is " "
    And the connection is cut before XADD 2
    When the source sends
      | op       | snapshot | transaction   | ts_ms         | snapshot transaction | MAXLEN: OFFSET_DATE_TIME  |
      | insert   | true     | "007"         | -1            |                      | 0099-12-31T12:00:00+05:45 |
      | truncate |          |               |               |                      | (absent)                  |
      | before   |          |               |               |                      | 9999-12-31T12:00:00-12:00 |
      | update   | true     | "a \"b\" \\ü" | 1099591383767 | "tx-41"              | 9999-12-31T12:00:00-12:00 |
    Then the streams match the reference encoder

  Scenario: Case 222
    Given the settings
      | payloadLayout             | Json       |
      | metadataFieldPrefix       | "m "       |
      | binaryEncoding            | HEX        |
      | includeBeforeImage        | true       |
      | emitMarkerEvents          | false      |
      | pipelineBatchSize         | 1000       |
      | trimStrategy              | minid      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the server has only the user "naïve" with the password "s3cret"
    And the connection setting username is "naïve"
    And the connection setting password is "s3cret"
    And the entity "customers" with the keys "two\nlines", "😀", "名前"
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | _ops: OFFSET_DATE_TIME | "two\nlines": BIG_INTEGER | "😀": INT | 名前: OFFSET_TIME | _Op: MAP | MAXLEN: BIG_DECIMAL | before: MAP                                                  |
      | before |  |  |  | 2024-12-30T23:59:59.999999999+05:30 | 7 | 1 | null | {ID: {}, _Op: OFFSET_DATE_TIME 5066-11-26T21:44:27.81504709+00:00, tenant: BIG_DECIMAL 0} | 7000 | {"": BIG_DECIMAL 7000.00, id: BOOLEAN false}                 |
      | update |  | "tx-41" | 1427881507990 | 2024-12-30T23:59:59.999999999+05:30 | 7 | 1 | null | {ID: {}, _Op: OFFSET_DATE_TIME 5066-11-26T21:44:27.81504709+00:00, tenant: BIG_DECIMAL 0} | 7000 | {"": BIG_DECIMAL 7000.00, id: BOOLEAN false}                 |
      | before |  |  |  | 9999-12-31T05:33:16.6-03:30 | -51623182279103610350307106390360704865000960038066522053042 | 1734055694 | null | {} | 0E+3 | null                                                         |
      | update |  | "null" | 1757366194904 | 1969-12-31T07:38:59.49199-03:30 | -51623182279103610350307106390360704865000960038066522053042 | 1734055694 | null | null | 0.0000001 | {__proto__: OFFSET_TIME 00:00:00-12:00, 10: {"a:b": BOOLEAN false}} |
      | delete | true |  |  | 2024-02-29T15:53:45.00051Z | -201902900604375073040681836 | 7 | 01:45:07.907128Z | {" ": {}} | 0.70432092029009602700E+7 | {_Op: {a: BYTE_ARRAY "AAA=", _id: LOCAL_TIME 02:15:15.1, "Full Name": BOOLEAN true}} |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | _ops: OFFSET_DATE_TIME | "two\nlines": BIG_INTEGER | "😀": INT | 名前: OFFSET_TIME | _Op: MAP | MAXLEN: BIG_DECIMAL | before: MAP                   |
      | insert | "a \"b\" \\ü" | 9007199254740991 | "0/16B3748" | 9839-01-12T14:44:56.403505+01:00 | 9778193064 | null | 02:15:15.1+05:30 | null | -1560408701104038.83830945 | {__proto__: [INT 2147483647]} |
      | before |  |  |  | null | 0 | 1 | 12:00:00Z | {key: {key: LOCAL_DATE_TIME 1030-11-28T01:46:07.0}, "back\\slash": BOOLEAN false} | 0.0000001 | {payload: {}}                 |
      | update | "9007199254740993" |  | "null" | null | 0 | 1 | 12:00:00Z | {} | 23.50 | {before: BOOLEAN true}        |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _ops: OFFSET_DATE_TIME | "two\nlines": BIG_INTEGER | "😀": INT | 名前: OFFSET_TIME | _Op: MAP | MAXLEN: BIG_DECIMAL | before: MAP                                                  |
      | before |  |  |  |  |  | null | 88650040033098507509173044409001031327175046924003606460093 | 665153365 | 02:15:15.1-12:00 | {" ": OFFSET_TIME 05:28:07.0028Z, "two\nlines": BYTE_ARRAY "+/+/"} | 0.490806160538050430477 | {名前: {ID: [{}], z: {"a\|b": {名前: STRING "a\u{c}b", "": BYTE 125}}}} |
      | update | true |  |  | "null" |  | null | 88650040033098507509173044409001031327175046924003606460093 | 665153365 | 02:15:15.1-12:00 | null | 0.0000001 | {naïve: LOCAL_DATE null, __proto__: SHORT -1}                |
      | before |  |  |  |  |  | 1582-10-10T10:15:00.000000001+01:00 | 0 | 0 | 09:33:48.10006110+01:00 | {} | -0.00 | {}                                                           |
      | update | true | "a \"b\" \\ü" | 9007199254740991 |  |  | 2584-06-10T23:59:59.999999999-00:30 | 0 | 0 | 09:33:48.10006110+01:00 | {} | 760090007010827151177094.4004000294402 | {amount: {amount: [INT null, STRING "😀", [OFFSET_TIME 00:00:00+05:30, ARRAY null, LOCAL_TIME 12:00:00, STRING "%s"]], _Op: BIG_INTEGER null, z: OTHER "a"}} |
      | before |  |  |  |  |  | null | 18446744073709551616 | 1927544724 | 00:00:00-08:00 | null | -8017920072004037800481.5002593790980105201008E-6 | {"😀": OFFSET_DATE_TIME 8612-08-18T17:08:50.863070-12:00, before: {before: [{}, []], "Full Name": STRING "{entity}വ:姮\u{7f}", a: [LOCAL_DATE 7830-07-22, {"say \"hi\"": OTHER null}, {_id: MAP null, _Op: STRING null}, ARRAY null]}, "": ARRAY null} |
      | insert |  |  |  | "tx-41" | 1631498085057 | 4391-12-15T10:15:00.000000001-12:00 | 18446744073709551616 | 1927544724 | 00:00:00-08:00 | null | -0.00 | {data: BOOLEAN false, a: [STRING "", {10: LOCAL_DATE_TIME 2755-04-07T09:20:03.81037}, BYTE_ARRAY "GFjc+0KFYLR3RaGXrYdJtEYJpmwSAbdMFj3HstWW74AMgmMSi18e7SP4NgFzFAgSwkse5ZHdej7MhC8=", [INT 9356163, [BOOLEAN true, FLOAT -Infinity, BIG_INTEGER 18446744073709551616, BOOLEAN null], {" ": OFFSET_DATE_TIME 0001-01-01T02:15:15.1-08:00}]], "a.b": BIG_DECIMAL -5000963070007.495300} |
    Then the streams match the reference encoder

  Scenario: Case 223
    Given the settings
      | streamKeyPrefix | "{tag}" |
      | payloadLayout   | flat    |
      | jsonFieldName   | data    |
      | binaryEncoding  | BASE64  |
      | trimApproximate | true    |
    And the entity "Order Items" with the key "tenant"
    And the entity's schema is "$0"
    And the entity's streamKey is "{entity}"
    When the source sends
      | op       | snapshot | snapshot transaction | snapshot ts_ms | tenant: STRING         |
      | before   |          |                      |                | "null{entity}a\u{85}b" |
      | update   | true     |                      |                | "null{entity}a\u{85}b" |
      | before   |          |                      |                | ":"                    |
      | insert   |          | "1e3"                | -1             | ":"                    |
      | truncate |          |                      |                | (absent)               |
    Given the entity "%s" with the key "__op"
    And the entity's pipelineBatchSize is 4
    When the source sends
      | op       | snapshot | transaction | ts_ms         | __op: FLOAT | after: MAP                                        | a: OFFSET_DATE_TIME              |
      | truncate | true     |             |               | (absent)    | (absent)                                          | (absent)                         |
      | delete   |          | "1e3"       | 1259520116704 | 1.381609e22 | {__op: SHORT -18253, " padded ": LOCAL_TIME null} | 5192-01-19T08:52:05.638956+05:30 |
    Given the entity "Order Items" with the key "tenant"
    And the entity's schema is "$0"
    And the entity's streamKey is "{entity}"
    When the source sends
      | op     | snapshot | snapshot transaction | snapshot ts_ms | tenant: STRING |
      | delete | true     | "tx-41"              | 0              | "\u{7f}"       |
      | insert |          |                      |                | "\t锛"          |
      | before |          |                      |                | "null"         |
      | update |          |                      |                | "null"         |
    Then the streams match the reference encoder

  Scenario: Case 224
    Given the settings
      | streamKeyTemplate  | ""     |
      | nullSentinel       | NULL   |
      | includeBeforeImage | true   |
      | trimApproximate    | false  |
      | trimStrategy       | MAXLEN |
      | trimMaxLen         | 2      |
    And the connection setting databaseName is "2"
    And the entity "customers" with the key "data"
    And the entity's schema is dbo
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op     | snapshot | data: STRING |
      | before |          | null         |
      | update | true     | null         |
    And the source sends
      | op     | transaction        | ts_ms | data: STRING |
      | before |                    |       | null         |
      | insert |                    |       | null         |
      | before |                    |       | "23.50"      |
      | update | "9007199254740993" | -1    | "23.50"      |
    Then the streams match the reference encoder

  Scenario: Case 226
    Given the settings
      | streamKeyTemplate         | "{collection}-{collection}" |
      | includeBeforeImage        | true                        |
      | emitMarkerEvents          | true                        |
      | pipelineBatchSize         | 1000                        |
      | trimStrategy              | minid                       |
      | trimMinIdRetentionSeconds | 3600                        |
    And the entity "customers" with the key " padded "
    And the entity's schema is ""
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | " padded ": BIG_INTEGER | tenant: ARRAY                                                |
      | insert |  |  |  |  |  | -625050720403 | []                                                           |
      | before |  |  |  |  |  | -1 | [BOOLEAN true, DOUBLE 0.1]                                   |
      | update |  |  |  |  |  | -1 | [BOOLEAN true, DOUBLE 0.1]                                   |
      | before |  |  |  |  |  | 1000000000000000000000000 | [[[[[[[[[[[[[[[[[[BYTE 127]]]]]]]]]]]]]]]]]]                 |
      | update |  | "9007199254740993" | -1 |  |  | 1000000000000000000000000 | [BYTE_ARRAY "AA=="]                                          |
      | before |  |  |  |  |  | 83371010580060041051497300032050072019349032090005095005 | [{_Op: OTHER "\u{1b}[31m", _op: LOCAL_DATE_TIME null}, OTHER "42", [], BIG_DECIMAL 0] |
      | insert | true | "tx-41" | 1263396568114 | "0/16B3748" | 9007199254740991 | 83371010580060041051497300032050072019349032090005095005 | [DOUBLE -1.2125175790449801e-256, LOCAL_DATE 9442-02-15]     |
      | truncate |  | "0/16B3748" | 1352197914440 |  |  | (absent) | (absent)                                                     |
      | insert |  | "1e3" | 1711870978199 | "tx-41" | 1511479139090 | 7 | [BOOLEAN false]                                              |
    Given the entity "orders" with the keys "a,b", "naïve", "before"
    And the entity's schema is shop
    When the server closes the idle connections
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | __proto__: OTHER | _Op: LOCAL_DATE | "*": MAP | amount: ARRAY | "a,b": STRING | " padded ": ARRAY | naïve: BIG_INTEGER | before: INT |
      | truncate | true |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)    |
      | before |  |  |  |  | "</b>&amp;" | 1582-10-10 | {"😀": [LOCAL_TIME 07:08:17.01065], naïve: SHORT 32767} | [[DOUBLE 3.4911963640894624e236, []], {" ": BIG_DECIMAL -0.00, naïve: INT -385680778}, [BOOLEAN true, BIG_INTEGER -738049006308945632999679468398158719535310809032571904, OTHER "123e4567-e89b-12d3-a456-426614174000"]] | "\u{0}" | [[[[], LOCAL_DATE_TIME 6918-03-19T13:01:43.252800918, []]]] | 3977090800970000403212179369950 | -1          |
      | update |  |  |  | "0/16B3748" | "42" | 2024-02-29 | {_Op: BOOLEAN true, payload: BIG_INTEGER 0} | null | "\u{0}" | [BOOLEAN true, OFFSET_DATE_TIME 1970-01-01T07:55:00.71470705-03:30] | 3977090800970000403212179369950 | -1          |
      | before |  |  |  |  | "123e4567-e89b-12d3-a456-426614174000" | 1969-12-31 | {10: BIG_INTEGER 18446744073709551616, data: [STRING null, STRING "0", BYTE_ARRAY ""]} | [[BYTE 0, {"a\|b": [OTHER "POINT (1 2)", OFFSET_TIME 04:52:10.810283002-08:00, BIG_INTEGER 302942007820209400497330270956, INT null], ID: {ID: OFFSET_DATE_TIME 7774-06-26T03:16:40.9042-08:00, op: LOCAL_DATE 5792-06-16, before: INT 1000}, "*": [STRING ""]}]] | "\u{1b}[31m" | [DOUBLE null, []] | null | 7           |
      | update |  |  |  |  | "'truea\u{85}b" | 6940-07-14 | {} | [STRING "\r\n", [LOCAL_TIME 14:29:12.90900, LOCAL_DATE 0252-10-19]] | "\u{1b}[31m" | null | null | 7           |
      | insert |  | "007" |  |  | "\\" | 0556-11-18 | {" padded ": OFFSET_TIME 00:00:00Z, "Full Name": LONG 442399534508671016, a: SHORT -32768} | [BYTE 0, LOCAL_TIME 18:15:34] | "😀" | [] | 8247001935407524909400041409808091740053502 | null        |
      | insert | true | "a \"b\" \\ü" | -1 |  | "쪏\t樸" | 2024-02-29 | {名前: INT 1000} | [BIG_INTEGER 7, STRING "a\u{85}b"] | "/D10:15:00" | [BIG_INTEGER -42003070200770165013152290566309089834524038000205] | 1000000000000000000000000 | -707363818  |
    And the source inserts
      | transaction | ts_ms | __proto__: OTHER | _Op: LOCAL_DATE | "*": MAP | amount: ARRAY | "a,b": STRING | " padded ": ARRAY | naïve: BIG_INTEGER | before: INT |
      | "tx-41" | 1597533658060 | "null{\"a\":1}\u{1}10:15:00" | 3519-02-22 | {id: OFFSET_TIME 22:55:40.2947+14:00, data: LOCAL_DATE_TIME 3160-11-03T15:16:25.222534} | [LOCAL_TIME 00:37:55] | "'\n案+OK\r\n</b>&amp;" | [{"say \"hi\"": BYTE_ARRAY "AAA=", 10: BYTE_ARRAY "bnVsbA=="}] | -1 | 7           |
    And the source sends
      | op | transaction | ts_ms | __proto__: OTHER | _Op: LOCAL_DATE | "*": MAP | amount: ARRAY | "a,b": STRING | " padded ": ARRAY | naïve: BIG_INTEGER | before: INT |
      | delete |  |  | "123e4567-e89b-12d3-a456-426614174000" | 2024-02-29 | null | [] | "<now>"*1205 | [] | -722 | 1           |
      | delete |  |  | "<now>%s\u{7f}é" | null | {} | null | "שלום" | [[BYTE_ARRAY "KPE=", STRING "true", BYTE -128, FLOAT null], BIG_INTEGER -603322793902017395307653886110956334017291005, FLOAT 4.930853e29] | 1000000000000000000000000 | -1744630592 |
      | before |  |  | "Ada" | 1335-10-23 | null | [BYTE 127, [{2: FLOAT Infinity}, OFFSET_DATE_TIME 8304-08-21T02:15:15.1Z, LONG 6291920829815514639], BYTE -97] | "\u{7f}:" | [[{" padded ": INT -1, a: OTHER "Z(absent)NULLé"}, [BIG_INTEGER 3918015650059708009700600903, BIG_INTEGER 0, OTHER null, LOCAL_DATE 3105-11-27], OFFSET_TIME 12:00:00-08:00, BYTE_ARRAY "q83v"], []] | 18446744073709551616 | 1000        |
      | update | "tx-41" | 1087088869290 | "" | 9999-12-31 | {"😀": DOUBLE -1.7412523882875547e307, " ": OTHER "POINT (1 2)", id: OTHER "123e4567-e89b-12d3-a456-426614174000"} | [] | "\u{7f}:" | [BIG_INTEGER -29003200600015001803736129079031390032002047407] | 18446744073709551616 | 1000        |
      | before |  |  | "a\u{1f}b" | 2711-07-25 | {"a:b": FLOAT -7.568982e-11, 名前: BYTE 36} | [] | "\u{7f}" | [LONG 3626051220730860397, INT 494105848, LONG null] | 7262852416028020600056411907077708031050376707 | -1          |
      | update | "9007199254740993" |  | (absent) | (absent) | (absent) | (absent) | "\u{7f}" | (absent) | 7262852416028020600056411907077708031050376707 | -1          |
      | before |  |  | "123e4567-e89b-12d3-a456-426614174000" | 2570-07-22 | null | [BIG_INTEGER 0, BIG_INTEGER 7, {" ": []}] | "â𐯚" | [DOUBLE null, BOOLEAN false] | -60387073207670770604003929364034432200100025 | 355155366   |
      | update | "1e3" | 1848962964569 | "1.0E7Ua\u{2028}b\\u0041007" | 5996-01-16 | {} | [[{" ": [], 名前: BYTE -1, "a:b": OFFSET_TIME null}, BIG_INTEGER 41054940517005202449662440052000005055909940400160804080], STRING null, [BIG_INTEGER 407728498000808393431657000004069087071610084894200, {"": BOOLEAN false}, DOUBLE -8.346826828366295e134]] | "â𐯚" | [FLOAT -2.2445016e-11] | -60387073207670770604003929364034432200100025 | 355155366   |
      | delete | "9007199254740993" | 1021686223630 | "𗞒" | 0001-01-01 | {_op: STRING "\u{1b}[31m", " ": OFFSET_TIME 10:55:33.385324+00:00} | [OFFSET_TIME 10:15:00Z, LONG -7346881369292029587, {key: OFFSET_DATE_TIME 2187-06-23T23:59:59.999999999+14:00}] | "\\" | [] | 18446744073709551616 | -1896207724 |
    Then the streams match the reference encoder

  Scenario: Case 228
    Given the settings
      | metadataFieldPrefix | "§"    |
      | binaryEncoding      | BASE64 |
      | includeBeforeImage  | true   |
      | emitMarkerEvents    | true   |
    And the entity "a.b" with the key "__op"
    And the entity's streamKey is "{a}:ü\n"
    When the source sends
      | op       | transaction | ts_ms         | __op: LONG           |
      | before   |             |               | -9223372036854775808 |
      | update   | "0/16B3748" |               | -9223372036854775808 |
      | before   |             |               | 4615638553692159193  |
      | update   | "null"      | 1310454938330 | 4615638553692159193  |
      | before   |             |               | 10000000             |
      | update   |             |               | 10000000             |
      | insert   |             |               | 421698929700986717   |
      | insert   |             |               | 9223372036854775807  |
      | truncate |             |               | (absent)             |
    Given the entity "say \"hi\"" with the key "_op"
    And the key mapping
      | prefix | ADR     |
      | keys   | ["_op"] |
    When the source inserts
      | snapshot transaction | snapshot ts_ms | "a,b": BIG_INTEGER | _op: DOUBLE | data: INT  | name: FLOAT   |
      | "1e3"                | 1802299448847  | 0                  | NaN         | 1000       | -1.7275518e33 |
      | "null"               | 1254678362145  | -1                 | null        | 2147483647 | 7.972285e-20  |
    And the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | "a,b": BIG_INTEGER                   | _op: DOUBLE            | data: INT | name: FLOAT  |
      | insert   |          | "007"       | 1370003843494 |                      |                | 7                                    | 0.30000000000000004    | 7         | 1            |
      | truncate | true     |             |               | "tx-41"              |                | (absent)                             | (absent)               | (absent)  | (absent)     |
      | delete   |          |             |               | "null"               |                | 700038057406094091673013374192       | -2.1394947174202993e18 | 84217476  | null         |
      | truncate |          |             |               |                      |                | (absent)                             | (absent)               | (absent)  | (absent)     |
      | insert   |          |             |               | "007"                | 1995380278206  | -48308008902821509058403730711924004 | 1.1725149227725789e-7  | 7         | 0            |
      | before   |          |             |               |                      |                | 906                                  | null                   | 1         | null         |
      | truncate |          | "007"       | -1            | "0/16B3748"          |                | -5464307830087                       | null                   | 840953666 | 3.4028235e38 |
    Then the streams match the reference encoder

  Scenario: Case 229
    Given the settings
      | streamKeyPrefix    | ""     |
      | nullSentinel       | null   |
      | binaryEncoding     | BASE64 |
      | includeBeforeImage | false  |
      | emitMarkerEvents   | false  |
      | pipelineBatchSize  | 3      |
      | trimStrategy       | MaxLen |
      | trimMaxLen         | 1000   |
      | payloadLayout      | XML    |
    And the entity "{x}" with the keys "key", "_Op", "amount"
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op       | transaction | ts_ms | key: INT   | _Op: OFFSET_DATE_TIME               | amount: LONG         |
      | insert   |             |       | 1063700852 | 0001-01-01T23:59:59.999999999+14:00 | 4294967296           |
      | before   |             |       | -269743302 | 1970-01-01T12:26:26.54740Z          | -9223372036854775808 |
      | truncate | "007"       | -1    | -269743302 | 1970-01-01T12:26:26.54740Z          | -9223372036854775808 |
    Then the write fails
    Given the entity "$1" with the keys "payload", "z", "_id"
    And the entity's schema is shop
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | payload: BYTE_ARRAY | z: STRING | "😀": STRING | _id: STRING | __proto__: STRING | "a,b": MAP                                                   |
      | delete | "null" | 1055672493964 | "a \"b\" \\ü" |  | "q83v" | null | "$1𑻇푶" | "NULLAda" | "" | {_id: [FLOAT -Infinity, LOCAL_DATE 1969-12-31], "a\|b": LOCAL_TIME 05:57:50.444079368, "😀": STRING "\\铭"} |
      | insert | "007" | 9007199254740991 | "1e3" | 1925554051208 | "AA==" | null | "筑é::" | "Z" | "<now>0 " | {"": BOOLEAN true, naïve: OFFSET_DATE_TIME 3638-01-12T18:47:29.309+01:00} |
      | insert |  |  |  |  | "AXNLqQ==" | "é" | "(absent)10:15:00驼10:15:000" | "\u{8}" | "" | {10: [FLOAT -3.1174953e27], "a.b": OFFSET_TIME 17:30:15.40+00:00} |
      | insert |  |  | "null" | 1890291585710 | "LUNo" | "" | null | "\u{7f}\u{0}%s<now>" | "҅𞥕\u{8}" | {op: [{}], "": LOCAL_DATE 1582-10-10, null: {}}              |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 230
    Given the settings
      | metadataFieldPrefix       | _          |
      | nullSentinel              | " "        |
      | binaryEncoding            | BASE64     |
      | trimStrategy              | MINID      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the entity "{x}" with the key "Full Name"
    And the entity's schema is dbo
    And the connection is cut before XADD 1
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | naïve: MAP | "Full Name": INT | name: BOOLEAN | after: MAP                                                   |
      | before |  |  |  |  | null | null | true | {"say \"hi\"": BYTE -128}                                    |
      | update |  |  | "tx-41" | 1315232257955 | {_op: [FLOAT 1.0E7, DOUBLE 4.0378747179266663e-94, DOUBLE 5.486405574730283e-132], "a:b": LOCAL_DATE 1045-09-12} | null | false | {}                                                           |
      | before |  |  |  |  | {} | 2147483647 | false | {name: BIG_INTEGER 18446744073709551616, 10: LOCAL_DATE 9999-12-31, after: BYTE_ARRAY "+/+/"} |
      | update | true | "9007199254740993" |  |  | {after: LOCAL_DATE_TIME 1582-10-10T12:29:16.090, payload: OTHER "POINT (1 2)", __op: LOCAL_DATE 1970-01-01} | 2147483647 | true | {_ops: OTHER "a\u{feff}b", ID: OTHER "POINT (1 2)", 10: BYTE -28} |
      | insert |  |  |  |  | {"back\\slash": LOCAL_DATE_TIME 5937-08-26T23:42:47.2678929, naïve: FLOAT Infinity} | 1 | true | {"a\|b": OFFSET_TIME 10:15:00+14:00}                         |
      | delete | true |  |  |  | {} | 1000 | false | null                                                         |
      | delete | true |  |  |  | {" ": INT 2147483647} | 624003087 | false | null                                                         |
      | delete |  |  |  |  | {name: {null: {}, payload: STRING "1.0E7"}, after: {name: [INT 1362657043, OTHER "123e4567-e89b-12d3-a456-426614174000"], tenant: STRING "{entity}", "say \"hi\"": {}}, _nulls: [INT 0, [OFFSET_TIME 22:54:43.85-12:00], [BYTE_ARRAY "7X1zud0=", BYTE -51, SHORT null, FLOAT 6.377081e-8], OTHER "42"]} | 7 | null | {}                                                           |
    Then the streams match the reference encoder

  Scenario: Case 231
    Given the settings
      | payloadLayout       | FLAT       |
      | metadataFieldPrefix | "m "       |
      | includeBeforeImage  | true       |
      | pipelineBatchSize   | 2147483647 |
      | trimStrategy        | none       |
      | nullValueMode       | SENTINEL   |
      | nullSentinel        | ""         |
    And the entity "%s" with the key "_ops"
    And the entity's streamKey is own
    When the source sends
      | op       | snapshot | transaction        | id: STRING      | "Full Name": INT | _ops: LONG |
      | truncate | true     |                    | (absent)        | (absent)         | (absent)   |
      | before   |          |                    | "Kጳ"            | 2021245385       | null       |
      | update   |          |                    | "\u{0}"         | 0                | null       |
      | insert   |          | "9007199254740993" | "\u{10ffff}ٜ,4" | 61772114         | 4294967296 |
    Then the write fails
    Given the entity "a\\b" with the key "😀"
    And the entity's schema is shop
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op       | snapshot | transaction | ts_ms         | "😀": LONG           | " padded ": BIG_DECIMAL |
      | truncate | true     |             |               | (absent)            | (absent)                |
      | insert   |          | "tx-41"     | 1012652743138 | 5267100741549831010 | 0                       |
    Then the write fails
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | "😀": LONG           | "m entity": INT | " padded ": BIG_DECIMAL        |
      | before |          |             |               |                      |                | 0                   | (absent)        | 23.50                          |
      | update |          | "0/16B3748" | 1153957127499 |                      |                | 0                   | 1               | (absent)                       |
      | insert |          |             |               |                      |                | -1                  | (absent)        | -290.09030550019878002560332   |
      | insert | true     |             |               | "tx-41"              | 1041992965975  | 9223372036854775807 | (absent)        | -90081027934450361.0650811E-33 |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 232
    Given the settings
      | nullValueMode             | sentinel |
      | nullSentinel              | "∅"      |
      | binaryEncoding            | Base64   |
      | includeBeforeImage        | false    |
      | trimApproximate           | true     |
      | trimMinIdRetentionSeconds | -1       |
    And the entity "naïve" with no key
    And the entity's schema is dbo
    And the entity's streamKey is "{a}:ü\n"
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | z: OTHER           | _ts_ms: INT |
      | delete |          |             |       |                      | "42"               | (absent)    |
      | before |          |             |       |                      | "<now>"            | (absent)    |
      | update | true     |             |       |                      | null               | (absent)    |
      | before |          |             |       |                      | "true\u{0}a😀"      | (absent)    |
      | insert |          |             |       |                      | "שלום"             | 1           |
      | before |          |             |       |                      | "POINT (1 2)"      | (absent)    |
      | update |          |             |       | "1e3"                | "\u{1b}[31m\n\\墍'" | (absent)    |
      | insert | true     | "tx-41"     | 1     |                      | "踉\u{7f}"          | (absent)    |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 233
    Given the settings
      | streamKeyPrefix           | "{tag}"                     |
      | streamKeyTemplate         | "{collection}-{collection}" |
      | payloadLayout             | JSON                        |
      | nullSentinel              | " "                         |
      | trimMaxLen                | -1                          |
      | trimStrategy              | minid                       |
      | trimMinIdRetentionSeconds | 2147483647                  |
    And the entity "t" with the key "data"
    When the source sends
      | op | after: BYTE | __op: MAP | "say \"hi\"": STRING | 2: LOCAL_DATE | data: BIG_INTEGER | amount: OTHER | "Full Name": MAP |
      | insert | 0 | {"two\nlines": DOUBLE -4.2442820212404006e-273, _Op: BYTE -1, _op: [[OTHER "42", INT -1503011122], FLOAT null, OFFSET_DATE_TIME 1970-01-01T23:34:43.109097249-12:00]} | null | 5702-04-06 | -389904002004 | "007" | null             |
      | delete | (absent) | (absent) | (absent) | (absent) | 1147061750069706 | (absent) | (absent)         |
    Given the connection is cut after XADD 3
    When the source sends
      | op | snapshot transaction | snapshot ts_ms | after: BYTE | __op: MAP | "say \"hi\"": STRING | 2: LOCAL_DATE | data: BIG_INTEGER | amount: OTHER | "Full Name": MAP                                             |
      | insert | "0/16B3748" | 1542582365527 | -42 | {_op: BIG_DECIMAL null} | "a\u{2028}b" | 1970-01-01 | -86993037890 | "42" | {}                                                           |
      | delete |  |  | 8 | null | null | 6589-12-18 | -132878000053024518912750320702157019040371690001430 | "42" | {"Full Name": {}, ID: {payload: LOCAL_DATE_TIME null, __op: {}}, "a,b": BYTE_ARRAY ""} |
      | before |  |  | 0 | {} | "-0" | null | 0 | null | {__op: SHORT -26678, "a\|b": {"say \"hi\"": [], null: FLOAT -9.806687e33, "two\nlines": OFFSET_DATE_TIME 2024-02-29T14:39:58.3353192Z}} |
      | update |  |  | -49 | {"a,b": BYTE_ARRAY "bnVsbA=="} | "a\u{c}b" | 2024-12-30 | 0 | "" | {a: OFFSET_TIME 10:15:00-08:00, "a.b": FLOAT null}           |
      | delete | "007" | 1078210077706 | 107 | {null: LOCAL_TIME 17:18:20.354095277} | "-0" | 2482-06-26 | 0 | "-0" | {}                                                           |
    Then the streams match the reference encoder

  Scenario: Case 234
    Given the settings
      | streamKeyPrefix    | cdc            |
      | payloadLayout      | Json           |
      | jsonFieldName      | "the \"body\"" |
      | includeBeforeImage | true           |
    And the entity "%s" with the key " padded "
    And the entity's pipelineBatchSize is 0
    And the key mapping
      | prefix | "ü:"  |
      | suffix | ".v1" |
    When the source sends
      | op       | transaction   | " padded ": LONG     |
      | before   |               | -9223372036854775808 |
      | update   | "a \"b\" \\ü" | -9223372036854775808 |
      | delete   |               | -9223372036854775808 |
      | truncate |               | (absent)             |
    And the source inserts
      | snapshot | transaction | ts_ms | snapshot transaction | " padded ": LONG     |
      |          |             |       |                      | 8393779793102360025  |
      | true     | "0/16B3748" | 0     | "9007199254740993"   | null                 |
      | true     |             |       |                      | -9190194123177733304 |
    And the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | " padded ": LONG     |
      | insert | true     | "tx-41"     | 1     |                      | -7805286260392892008 |
      | insert |          |             |       | "null"               | -6146902615523139443 |
      | delete |          |             |       |                      | -9223372036854775808 |
      | delete |          |             |       |                      | 0                    |
      | insert |          | "1e3"       | -1    |                      | -6331843136728978921 |
    And the source sends
      | op       | snapshot | transaction        | ts_ms | " padded ": LONG    |
      | insert   |          |                    |       | 7676284390864527009 |
      | before   |          |                    |       | 8353775402586589246 |
      | insert   |          | "9007199254740993" | -1    | 8353775402586589246 |
      | before   |          |                    |       | null                |
      | truncate | true     |                    |       | null                |
      | insert   |          |                    |       | 4294967296          |
    Then the streams match the reference encoder

  Scenario: Case 235
    Given the settings
      | streamKeyPrefix           | "{tag}"       |
      | streamKeyTemplate         | "all changes" |
      | payloadLayout             | JSON          |
      | jsonFieldName             | _op           |
      | nullValueMode             | omit_and_list |
      | nullSentinel              | "<nil>"       |
      | includeBeforeImage        | true          |
      | trimApproximate           | false         |
      | trimStrategy              | MINID         |
      | trimMinIdRetentionSeconds | 2592000       |
    And the connection setting databaseName is "8"
    And the entity "{x}" with the keys "naïve", "a:b"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | 名前: MAP | naïve: INT | "a:b": LONG          |
      | delete |  |  |  |  | {} | -1725351236 | 1536984595841878651  |
      | insert | "0/16B3748" | 1724659331569 |  |  | {_op: {"a,b": BOOLEAN false, name: BIG_INTEGER null, _ops: INT 2147483647}, naïve: BYTE -128} | 1000655003 | -7606084591692268066 |
      | delete |  |  | "0/16B3748" | 0 | {"two\nlines": BIG_INTEGER 0, name: DOUBLE 2.5645908712976863e218} | -2147483648 | 2870191569318118785  |
      | insert |  |  |  |  | {} | -1669827367 | -3087857166109876920 |
      | before |  |  |  |  | {"two\nlines": {}, 2: BIG_DECIMAL 84605398054.858282, amount: BOOLEAN true} | 1 | null                 |
      | update |  |  |  |  | {a: LOCAL_DATE null, "": BIG_DECIMAL 23.50} | 1 | null                 |
    Given the entity "a\\b" with the key "a.b"
    And the entity's schema is " "
    And the key mapping
      | keys | ["payload","a.b"] |
    When the source sends
      | op       | transaction | ts_ms         | snapshot transaction |
      | truncate | "null"      | 1177398655778 | "tx-41"              |
    Then the streams match the reference encoder

  Scenario: Case 236
    Given the settings
      | nullSentinel       | null  |
      | includeBeforeImage | false |
      | trimApproximate    | true  |
    And the connection setting databaseName is "5"
    And the entity "a\\b" with the keys "key", "__proto__"
    And the entity's schema is dbo
    When the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | "two\nlines": ARRAY                              | key: BIG_INTEGER          | "*": INT    | __proto__: BIG_INTEGER          |
      | before |          |             |       |                      | null                                             | 1000000000000000000000000 | 7           | null                            |
      | update | true     | "007"       | -1    |                      | [{}, LOCAL_DATE_TIME 8493-01-25T23:15:07.306171] | 1000000000000000000000000 | 1           | null                            |
      | insert |          |             |       |                      | null                                             | 958006405                 | null        | -1                              |
      | before |          |             |       |                      | []                                               | -809622088829213784       | -1201709885 | -800451002808030559301001008098 |
      | update |          | "0/16B3748" |       | "1e3"                | [[]]                                             | -809622088829213784       | 1           | -800451002808030559301001008098 |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "two\nlines": ARRAY | key: BIG_INTEGER | "*": INT | __proto__: BIG_INTEGER                            |
      | insert |  |  |  | "007" | 0 | [DOUBLE -7.1257406905161135e90] | 7 | 2034167856 | 1804922027206012062498090883320011520430694011590 |
      | before |  |  |  |  |  | [[[], STRING "\|", BIG_DECIMAL -0.00], [OTHER "42", BIG_DECIMAL 0E-15, LOCAL_TIME 12:00:00]] | 247060041370077409363107 | -637196588 | 7224493008405216300000000006370550205124240000061 |
      | truncate |  |  |  |  |  | [] | 247060041370077409363107 | 2147483647 | 7224493008405216300000000006370550205124240000061 |
      | before |  |  |  |  |  | [] | -1 | 1950301090 | 1000000000000000000000000                         |
      | insert |  |  |  | "tx-41" | 1166474931728 | (absent) | -1 | (absent) | 1000000000000000000000000                         |
      | before |  |  |  |  |  | null | 230808 | 1319196191 | 52940020045059941202031000680385100376078509762   |
      | update |  |  |  | "null" |  | [{amount: [BOOLEAN false, BYTE 37], "back\\slash": OTHER null}, BYTE null, LONG 9007199254740993] | 230808 | 1059917942 | 52940020045059941202031000680385100376078509762   |
      | insert | true | "a \"b\" \\ü" | 1475746241648 |  |  | [{payload: BIG_DECIMAL 23.50}, LOCAL_DATE 5168-10-19, BYTE -39] | 8090049006097770125000497287381094020 | 1 | 2445196000236230000209588                         |
      | before |  |  |  |  |  | [] | -3597214062909400570000200200533 | 0 | 1000000000000000000000000                         |
      | update |  |  |  | "null" |  | [STRING "\t", []] | -3597214062909400570000200200533 | 2041527081 | 1000000000000000000000000                         |
    Then the streams match the reference encoder

  Scenario: Case 237
    Given the settings
      | payloadLayout      | Json    |
      | nullSentinel       | "<nil>" |
      | includeBeforeImage | true    |
      | pipelineBatchSize  | 1       |
      | trimStrategy       | MaxLen  |
      | trimMaxLen         | 3       |
    And the entity "Order Items" with the key "2"
    And the entity's streamKey is own
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op       | snapshot | transaction        | snapshot transaction | snapshot ts_ms | 10: BYTE | 2: INT     | MAXLEN: LOCAL_DATE | "Full Name": LONG    | _nulls: LOCAL_TIME |
      | before   |          |                    |                      |                | 0        | 0          | 1970-01-01         | -3358334030443471821 | 10:15:00.000000001 |
      | update   |          |                    | "1e3"                | 1384081422872  | (absent) | 0          | (absent)           | (absent)             | (absent)           |
      | before   |          |                    |                      |                | -128     | 0          | 0625-02-17         | -126173239774750189  | 23:59:59.999999999 |
      | update   |          | "9007199254740993" |                      |                | 69       | 0          | 0001-01-01         | -1                   | 00:00:00           |
      | before   |          |                    |                      |                | null     | 0          | 9782-03-28         | null                 | 10:15:00.000000001 |
      | truncate |          |                    |                      |                | -45      | 0          | 1969-12-31         | 10000000             | 10:15:00.000000001 |
      | insert   | true     |                    | "007"                | 1              | 88       | 1553697627 | 1582-10-10         | 4983061777125849788  | 13:46:28.511535047 |
      | insert   |          |                    |                      |                | -1       | 7          | 9999-12-31         | -3758931705297253682 | 12:00:00           |
      | insert   |          | "9007199254740993" | "0/16B3748"          |                | -44      | 203419261  | 3309-02-03         | 1961507868775999067  | 08:13:11.0797      |
    And the source sends
      | op     | snapshot | transaction | ts_ms         | 10: BYTE | 2: INT      | MAXLEN: LOCAL_DATE | "Full Name": LONG    | _nulls: LOCAL_TIME |
      | before |          |             |               | 127      | -951208470  | 9999-12-31         | 9223372036854775807  | null               |
      | update | true     |             |               | -1       | -951208470  | 8164-04-15         | 3145677587625405212  | 12:00:00           |
      | before |          |             |               | -12      | -1191363250 | 0001-01-01         | 9223372036854775807  | 00:00:00           |
      | update |          | "1e3"       | 1958621783314 | -120     | -1191363250 | 1582-10-10         | -9223372036854775808 | 12:00:00           |
    And the source sends
      | op     | snapshot | transaction   | ts_ms            | 10: BYTE | 2: INT     | MAXLEN: LOCAL_DATE | "Full Name": LONG | _nulls: LOCAL_TIME |
      | before |          |               |                  | -107     | -1         | 6284-12-11         | -1                | 12:00:00           |
      | update |          |               |                  | 127      | -1         | 0001-01-01         | null              | null               |
      | insert |          | "null"        |                  | -128     | 0          | 0641-12-11         | 4294967296        | 00:49:37.2066308   |
      | insert | true     |               |                  | 108      | null       | 1969-12-31         | null              | 10:15:00           |
      | delete |          |               |                  | 114      | 7          | 1620-02-01         | 9007199254740993  | null               |
      | insert | true     | "a \"b\" \\ü" | 9007199254740991 | -1       | 1153368430 | 2647-07-17         | null              | 10:15:00           |
    Then the streams match the reference encoder

  Scenario: Case 238
    Given the settings
      | streamKeyTemplate   | "{{entity}}"  |
      | metadataFieldPrefix | "meta."       |
      | nullValueMode       | omit_and_list |
      | nullSentinel        | null          |
      | binaryEncoding      | Base64        |
      | emitMarkerEvents    | true          |
    And the entity "a.b" with the key "MAXLEN"
    When the source inserts
      | MAXLEN: LONG | "Full Name": OTHER | naïve: OFFSET_TIME | op: OTHER | "say \"hi\"": ARRAY | "😀": INT | _op: BOOLEAN |
      | 4294967296 | "42" | 16:52:57.8895-08:00 | "%s࢈" | [STRING "10:15:00", {payload: BIG_INTEGER 0, __proto__: LONG 9223372036854775807, before: LOCAL_TIME 00:00:00}, SHORT -1, OTHER "\n"] | 1316550144 | null         |
    And the source sends
      | op | transaction | MAXLEN: LONG | "Full Name": OTHER | naïve: OFFSET_TIME | op: OTHER | "say \"hi\"": ARRAY | "😀": INT | _op: BOOLEAN |
      | delete | "null" | 4294967296 | "POINT (1 2)" | 10:15:00-08:00 | "(absent)" | [LOCAL_TIME 23:59:59.999999999, FLOAT Infinity] | -1718593535 | false        |
      | before |  | -1 | "Z" | 10:15:00.000000001Z | "123e4567-e89b-12d3-a456-426614174000" | [[]] | 7 | false        |
      | insert |  | -1 | "é" | null | "null::\\u0041__NULL__a\u{a0}b" | null | null | false        |
    And the source sends
      | op | transaction | ts_ms | MAXLEN: LONG | "Full Name": OTHER | naïve: OFFSET_TIME | op: OTHER | "say \"hi\"": ARRAY | "😀": INT | _op: BOOLEAN |
      | delete |  |  | -2154946397320601174 | null | 11:31:54.8014319-00:30 | null | [{z: {_id: OFFSET_TIME 10:15:00-12:00, __op: [LOCAL_DATE 1969-12-31, OFFSET_DATE_TIME null, BOOLEAN true, BIG_DECIMAL 0E+3], _nulls: [LOCAL_DATE 5697-03-23, DOUBLE Infinity]}, "back\\slash": LOCAL_DATE 0958-06-07}] | 638406221 | true         |
      | truncate | "007" | 1664418843030 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)     |
    And the source sends
      | op       | snapshot transaction | snapshot ts_ms | MAXLEN: LONG         | "Full Name": OTHER | naïve: OFFSET_TIME       | op: OTHER | "say \"hi\"": ARRAY | "😀": INT | _op: BOOLEAN |
      | delete   | "tx-41"              | 1278691111320  | -9223372036854775808 | "42"               | 23:59:59.999999999-03:30 | ""        | [SHORT null]        | null     | true         |
      | truncate | "0/16B3748"          | 1512940016154  | (absent)             | (absent)           | (absent)                 | (absent)  | (absent)            | (absent) | (absent)     |
    Then the streams match the reference encoder

  Scenario: Case 239
    Given the settings
      | streamKeyTemplate | "{tenant}/{collection}" |
      | payloadLayout     | JSON                    |
      | emitMarkerEvents  | false                   |
      | trimStrategy      | MAXLEN                  |
      | trimMaxLen        | 1                       |
    And the entity "a::b" with the key "10"
    And the entity's schema is shop
    And the key mapping
      | prefix | "ü:" |
      | suffix | END  |
    When the source sends
      | op       | snapshot | transaction | ts_ms | MAXLEN: ARRAY                            | 10: LONG   |
      | insert   |          | "null"      |       | [{data: BYTE -128, id: INT -1725902444}] | null       |
      | truncate |          |             |       | (absent)                                 | (absent)   |
      | truncate |          | "007"       | 0     | (absent)                                 | (absent)   |
      | insert   | true     |             |       | (absent)                                 | 4294967296 |
    And the source sends
      | op | transaction | ts_ms | MAXLEN: ARRAY | 10: LONG            |
      | insert | "null" |  | [{"say \"hi\"": DOUBLE -1.1813718410397868e-67}, BYTE 67, DOUBLE NaN] | 2011940650971905931 |
      | before |  |  | [LOCAL_DATE_TIME 9267-02-18T23:59:59.999999999, [LOCAL_DATE_TIME 1582-10-10T10:15:00.000000001], INT -246018416] | 4553172013173660294 |
      | insert | "1e3" | 1096159402723 | [LOCAL_DATE_TIME 8346-07-23T01:35:26.80395, {"a:b": {"a:b": LONG 9223372036854775807}, _id: FLOAT 16777216, 名前: {_ops: BYTE_ARRAY "/w==", "a.b": {"😀": LOCAL_TIME 10:15:00, "say \"hi\"": OFFSET_DATE_TIME 4579-07-23T23:51:52.040572+00:00}}}, [FLOAT -Infinity, [BYTE_ARRAY null, INT 0, OTHER "123e4567-e89b-12d3-a456-426614174000", LOCAL_TIME 18:44:09.00368000], FLOAT 4.193347e21]] | 4553172013173660294 |
    And the source sends
      | op | MAXLEN: ARRAY | 10: LONG | _key: INT |
      | insert | [FLOAT 4.6284373e32, [], INT -322056322, INT 87260118] | 9007199254740993 | (absent)  |
      | before | [[[OTHER "::", [OTHER "123e4567-e89b-12d3-a456-426614174000"], LONG 4294967296, BOOLEAN true], LONG -5426612132224189368, BYTE_ARRAY "W8TLScDNdw==", [[INT null, LOCAL_DATE_TIME 0278-03-11T09:46:38, BIG_INTEGER 3800441987000037509990299009069514372040655067936368290, LOCAL_TIME 13:58:23.1274006]]], [], [INT 2147483647], LOCAL_TIME 02:15:15.1] | 10000000 | (absent)  |
      | insert | [] | 10000000 | (absent)  |
      | delete | [OFFSET_DATE_TIME 0394-08-18T12:00:00-03:30, {}, [INT null]] | -3745700578642194309 | 1         |
      | update | [[[[[[[[[[INT -357476782]]]]]]]]]] | null | (absent)  |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | MAXLEN: ARRAY | 10: LONG             |
      | insert | "tx-41" | 1 |  |  | [INT -845397464] | 9223372036854775807  |
      | insert |  |  | "tx-41" | 1168964739888 | [SHORT null, LONG 0] | -9223372036854775808 |
      | truncate |  |  |  |  | (absent) | (absent)             |
      | delete |  |  | "9007199254740993" |  | [{ID: [BIG_DECIMAL 0.05090300924804080940001, LOCAL_DATE 4028-01-04, STRING "007", DOUBLE -7.714246258793451e253]}, LOCAL_TIME 00:00:00, BYTE 98] | 6445699566964913259  |
    Then the streams match the reference encoder

  Scenario: Case 240
    Given the settings
      | metadataFieldPrefix | "m "  |
      | includeBeforeImage  | false |
      | pipelineBatchSize   | 3     |
    And the entity "$1" with the key "null"
    And the entity's streamKey is "{a}:ü\n"
    When the source inserts
      | snapshot transaction | snapshot ts_ms | null: STRING | "a.b": INT | data: STRING | id: LOCAL_DATE | "a,b": LOCAL_TIME |
      | "null"               | 1902253699144  | "]"          | 1          | null         | 1970-01-01     | 12:39:34.90       |
    Given the connection is cut after XADD 1
    When the source sends
      | op     | transaction   | null: STRING | "a.b": INT | data: STRING | id: LOCAL_DATE | "a,b": LOCAL_TIME |
      | insert | "a \"b\" \\ü" | "$1"         | 1280363779 | ""           | 0099-12-31     | null              |
      | delete |               | "_܆ꖫ"        | null       | "<now>"      | 1969-12-31     | 20:50:58.1701545  |
    And the source inserts
      | snapshot | null: STRING | "a.b": INT | data: STRING | id: LOCAL_DATE | "a,b": LOCAL_TIME |
      | true     | ""           | 1          | "\u{10ffff}" | 0364-09-28     | 19:45:00.028718   |
      |          | "a\u{feff}b" | 1303025623 | null         | 0099-12-31     | 10:15:00          |
    And the source sends
      | op     | null: STRING | "a.b": INT | data: STRING | id: LOCAL_DATE | "a,b": LOCAL_TIME | "m ts_ms": INT |
      | before | "\t"         | -816186886 | null         | 1582-10-10     | 08:08:33.2444     | (absent)       |
      | update | "\t"         | -1         | ""           | 2024-02-29     | null              | 1              |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 241
    Given the settings
      | streamKeyTemplate   | "{prefix}{entity}:{" |
      | metadataFieldPrefix | " "                  |
      | nullValueMode       | OMIT_AND_LIST        |
      | nullSentinel        | " "                  |
      | binaryEncoding      | Base64               |
      | includeBeforeImage  | false                |
      | emitMarkerEvents    | false                |
      | trimApproximate     | false                |
      | pipelineBatchSize   | 3                    |
    And the entity "a::b" with the key "amount"
    And the entity's schema is ""
    When the source inserts
      | snapshot | transaction | ts_ms         | amount: ARRAY |
      | true     | "007"       | 1144571088130 | []            |
    Given the entity "a\\b" with the key "data"
    And the entity's schema is ""
    And XADD 1 is answered with the error "NOPERM this user has no permissions to run the 'xadd' command"
    When the source sends
      | op       | transaction | ts_ms | "back\\slash": OTHER | before: DOUBLE        | data: BIG_INTEGER |
      | delete   | "1e3"       |       | "+OK\r\nnull%s"      | -2.442218881295215e73 | 92093568720809    |
      | truncate | "007"       | 1     | (absent)             | (absent)              | (absent)          |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 242
    Given the settings
      | streamKeyTemplate | "{collection}-{collection}" |
      | payloadLayout     | JSON                        |
      | jsonFieldName     | data                        |
      | nullValueMode     | OMIT_AND_LIST               |
      | nullSentinel      | "\\N"                       |
      | binaryEncoding    | Base64                      |
    And the entity "a::b" with the key "key"
    And the key mapping
      | prefix | ADR            |
      | keys   | ["a,b","a\|b"] |
    When the source sends
      | op | snapshot | snapshot transaction | "a,b": MAP | 名前: LOCAL_DATE_TIME | "a\|b": BIG_DECIMAL | name: FLOAT | key: BIG_INTEGER                   |
      | before |  |  | {} | 3633-05-06T08:52:35.92 | 0E+3 | -372311520000.0 | -1                                 |
      | update |  |  | {} | (absent) | 0E+3 | (absent) | -1                                 |
      | before |  |  | null | 9761-04-19T02:34:28.7400 | 23.50 | -0.0 | 0                                  |
      | update | true |  | null | 5308-11-21T02:15:15.1 | 23.50 | Infinity | 0                                  |
      | before |  |  | {z: LOCAL_DATE_TIME 3004-01-03T02:47:37.964100027, before: {ID: OFFSET_DATE_TIME 2024-12-30T04:00:04.516414879+05:45, "Full Name": [[BYTE 107, OTHER "\|"], [FLOAT 0.1, OFFSET_DATE_TIME 2623-05-02T02:15:15.1-08:00], OFFSET_TIME 23:59:59.999999999+00:00], "a,b": []}} | null | null | 16777216 | 7                                  |
      | update |  |  | {z: LOCAL_DATE_TIME 3004-01-03T02:47:37.964100027, before: {ID: OFFSET_DATE_TIME 2024-12-30T04:00:04.516414879+05:45, "Full Name": [[BYTE 107, OTHER "\|"], [FLOAT 0.1, OFFSET_DATE_TIME 2623-05-02T02:15:15.1-08:00], OFFSET_TIME 23:59:59.999999999+00:00], "a,b": []}} | 1970-01-01T00:00:00 | null | -Infinity | 7                                  |
      | before |  |  | null | 6325-04-06T23:59:59.999999999 | 80603136.000976452 | 219629490000.0 | -824244588088120081540514226333900 |
      | update |  | "a \"b\" \\ü" | null | 6342-12-13T23:59:59.999999999 | 80603136.000976452 | 5.1855488e-24 | -824244588088120081540514226333900 |
      | insert |  |  | {} | 0099-12-31T00:00:00 | 0 | -7.751836e-23 | 700005803                          |
    Given the connection is cut after XADD 3
    When the source sends
      | op | snapshot | transaction | ts_ms | "a,b": MAP | 名前: LOCAL_DATE_TIME | "a\|b": BIG_DECIMAL | name: FLOAT | key: BIG_INTEGER              |
      | update |  | "007" | 1318235329003 | {name: BIG_INTEGER 0} | 0099-12-31T05:00:25.79291405 | -272500317002070962312.6992200227060020563474E-40 | 0 | 0                             |
      | truncate |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent)                      |
      | insert | true |  |  | {z: [], _id: OFFSET_DATE_TIME 1582-10-10T17:34:51.05050-08:00, MAXLEN: [BIG_DECIMAL -406.141024804]} | (absent) | -5080900300757110.2446446200763235010 | (absent) | 83060083778716053857058900242 |
    And the source sends
      | op     | "a,b": MAP | "a\|b": BIG_DECIMAL                         | key: BIG_INTEGER |
      | delete | {}         | 1554364075678042801010.08973507086662508515 | 7                |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "a,b": MAP | 名前: LOCAL_DATE_TIME | "a\|b": BIG_DECIMAL | name: FLOAT | key: BIG_INTEGER                                       |
      | insert |  | "9007199254740993" | -1 |  |  | {before: FLOAT 16777216, "a:b": {}} | 1970-01-01T02:49:38.098 | 7000 | -61603975000.0 | 405629170007578532420890062103370170604020298503004081 |
      | truncate |  | "tx-41" |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent)                                               |
      | insert | true |  |  | "0/16B3748" | -1 | null | 2024-12-30T20:05:36.977971 | -0.01139449360E-23 | 1.0274448e27 | -1                                                     |
      | delete |  |  |  | "0/16B3748" | 1959533829183 | null | 6813-04-16T23:59:59.999999999 | -0.00 | Infinity | 0                                                      |
      | before |  |  |  |  |  | {before: DOUBLE -3.382345527762192e171, amount: LOCAL_DATE 5798-08-17, " ": [OFFSET_TIME 00:00:00-00:30, [LOCAL_TIME 06:28:20.69007, BYTE_ARRAY "8g==", OTHER "POINT (1 2)"], FLOAT 1.0E7, FLOAT -1.6910207e-37]} | null | 0E-15 | -Infinity | -119002096                                             |
      | update |  |  |  | "tx-41" |  | {before: DOUBLE -3.382345527762192e171, amount: LOCAL_DATE 5798-08-17, " ": [OFFSET_TIME 00:00:00-00:30, [LOCAL_TIME 06:28:20.69007, BYTE_ARRAY "8g==", OTHER "POINT (1 2)"], FLOAT 1.0E7, FLOAT -1.6910207e-37]} | 3782-03-16T14:25:54.06050 | 0E-15 | -6.5483306e37 | -119002096                                             |
    Then the streams match the reference encoder

  Scenario: Case 244
    Given the settings
      | streamKeyTemplate         | " "     |
      | trimStrategy              | minid   |
      | trimMinIdRetentionSeconds | 2592000 |
    And the connection setting databaseName is "10"
    And the entity "a.b" with the key "tenant"
    And the entity's streamKey is own
    When the source sends
      | op       | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | before: SHORT | tenant: BIG_INTEGER                        | z: LOCAL_DATE_TIME            | after: LOCAL_DATE |
      | truncate |          |             |       |                      |                | (absent)      | (absent)                                   | (absent)                      | (absent)          |
      | before   |          |             |       |                      |                | 21017         | 943667015400500030351001087093587103700315 | 1969-12-31T04:08:45.806600005 | 3869-03-01        |
      | update   | true     | "007"       | 1     |                      |                | -32768        | 943667015400500030351001087093587103700315 | 9999-12-31T05:19:32.300147194 | 7286-04-20        |
      | insert   |          |             |       | "tx-41"              | 1153764740085  | -16303        | 1000000000000000000000000                  | 3961-11-02T12:00:00           | 0001-01-01        |
    Given the entity "a::b" with the keys "_op_", "_Op", "data"
    When the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | _op_: BIG_INTEGER | _Op: SHORT | id: LOCAL_DATE_TIME | ID: OFFSET_TIME | naïve: STRING | __op: BYTE | data: INT | "😀": BIG_DECIMAL              |
      | insert |  |  |  |  | -573 | 32767 | (absent) | (absent) | (absent) | (absent) | -1 | (absent)                      |
      | update |  |  | "1e3" | -1 | -380093660070380000407500022744009011220331080022406417007619 | -1 | 4467-08-17T12:00:00 | 01:42:10.516337720+14:00 | " 쥨:a" | -128 | 1205301426 | 0.0000001                     |
      | delete |  |  | "tx-41" | 1975993882208 | 0 | null | (absent) | (absent) | (absent) | (absent) | 1 | (absent)                      |
      | before |  |  |  |  | 85702015038770920031080609897570008974346398060 | -32768 | 6716-01-22T16:59:13.09660070 | 02:47:49.8027-03:30 | "\u{1}੝true[1]𞎓" | 127 | 1910238947 | -639000311738827.49560009E+32 |
      | update | "0/16B3748" | 1677828071362 |  |  | 85702015038770920031080609897570008974346398060 | -32768 | 9999-12-31T11:40:20.999001 | 02:15:15.1+00:00 | null | 0 | 1910238947 | null                          |
      | truncate |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                      |
    And the source sends
      | op | snapshot | transaction | ts_ms | _op_: BIG_INTEGER | _Op: SHORT | id: LOCAL_DATE_TIME | ID: OFFSET_TIME | naïve: STRING | __op: BYTE | data: INT | "😀": BIG_DECIMAL                    |
      | insert |  |  |  | -1 | 9638 | 2316-09-24T03:30:22.64607023 | 00:29:23.80+05:45 | "" | 60 | 2147483647 | 60008800804024.87008495025344005005 |
      | truncate | true | "null" | -1 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                            |
    Then the streams match the reference encoder

  Scenario: Case 245
    Given the settings
      | payloadLayout      | json       |
      | nullSentinel       | "∅"        |
      | includeBeforeImage | true       |
      | trimApproximate    | false      |
      | pipelineBatchSize  | 2          |
      | trimStrategy       | MAXLEN     |
      | trimMaxLen         | 2147483647 |
    And the connection setting databaseName is "14"
    And the server has only the user "svc@Corp%41" with the password "007"
    And the connection setting username is "svc@Corp%41"
    And the connection setting password is "007"
    And the entity "say \"hi\"" with the keys "null", "2"
    And the entity's schema is shop
    When the source sends
      | op     | "back\\slash": STRING | a: INT    | MAXLEN: ARRAY | null: FLOAT   | 2: STRING | "two\nlines": OFFSET_DATE_TIME    | _entity: INT |
      | delete | "[1]"                 | 846955163 | []            | -5.110939e-18 | "'1"      | 6323-11-12T08:22:37.1473190-12:00 | 1            |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | "back\\slash": STRING | a: INT | MAXLEN: ARRAY | null: FLOAT | 2: STRING | "two\nlines": OFFSET_DATE_TIME      |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                            |
      | before |  |  |  |  |  | "\r\n,שלום__NULL__" | 1942853435 | [{name: [LOCAL_DATE 7824-10-20, BIG_INTEGER 7, BOOLEAN true], op: OFFSET_DATE_TIME 5488-05-23T12:12:46.310565+01:00, _nulls: LOCAL_TIME 02:15:15.1}, FLOAT 42965.69, BIG_INTEGER 7] | 6.2059318e-27 | "[1]" | null                                |
      | update |  | "a \"b\" \\ü" | 1620358040093 |  |  | "" | -1453893630 | [] | 6.2059318e-27 | "[1]" | 7303-05-11T10:19:15.0+05:45         |
      | insert | true |  |  | "007" | 1799162626519 | "a\u{1f}bé" | 1160450139 | [[[[[[[[[BIG_DECIMAL 0.841613500280600529]]]]]]]]] | -619785750000.0 | "😀0\t" | 5582-10-03T10:15:00.000000001Z      |
      | before |  |  |  |  |  | "שלוםa\u{85}b𝀘Z" | -1417753164 | [STRING ":", FLOAT 4.335344e-29, LOCAL_DATE 0001-01-01, DOUBLE 1.3410655822575456e192] | null | "[1]éİ" | null                                |
      | truncate |  |  |  | "null" | 1582604144138 | null | null | [[], [LONG -9223372036854775808], {" ": SHORT null, z: {ID: {"😀": BIG_DECIMAL 7000.00}, "😀": {after: DOUBLE 0.30000000000000004}, naïve: OFFSET_DATE_TIME 1970-01-01T02:15:15.1-00:30}, before: [BOOLEAN true]}, STRING "𒥔"] | null | "[1]éİ" | 1969-12-31T10:15:00.000000001+00:00 |
      | insert |  |  |  | "a \"b\" \\ü" | 1630362387786 | (absent) | (absent) | (absent) | 0.043870885 | "\u{7f}" | (absent)                            |
      | before |  |  |  |  |  | "ßᅪ:\r\n" | 2147483647 | [] | null | "踊名前\|\u{0}" | 6307-03-25T11:25:06.40716+05:45     |
      | update |  | "9007199254740993" | 1025261084861 |  |  | "&0{} " | -1565633547 | null | null | "踊名前\|\u{0}" | 1582-10-10T12:00:00-12:00           |
    And the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | "back\\slash": STRING | a: INT | MAXLEN: ARRAY | null: FLOAT | 2: STRING | "two\nlines": OFFSET_DATE_TIME      |
      | before |  |  |  |  | "-0E\t" | 1000 | [{" ": LOCAL_TIME 10:15:00, "a.b": LOCAL_TIME 17:30:33.9090403, " padded ": BYTE 127}, OTHER "42", LOCAL_DATE_TIME 3581-11-08T00:00:00] | 3.4028235e38 | "0" | 7512-10-25T00:00:00+05:30           |
      | update |  |  |  |  | " 𑊤" | 200948797 | [[[[[OTHER "é"]]]]] | 3.4028235e38 | "0" | 1969-12-31T21:29:10.218+01:00       |
      | delete |  | "1e3" | 1326221524360 |  | "{}" | 1577496473 | null | -2.2078589e-17 | "__NULL__" | null                                |
      | insert | true | "tx-41" | 1 | "a \"b\" \\ü" | (absent) | (absent) | (absent) | -0.0 | null | (absent)                            |
      | insert |  |  |  |  | "" | -1028194473 | [{"a\|b": BYTE_ARRAY "+/+/"}, LOCAL_TIME null, FLOAT -93021750.0, BIG_INTEGER -27078120880408732843] | NaN | "true" | 2024-02-29T10:15:00.000000001-08:00 |
      | truncate |  | "null" | 0 |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                            |
      | insert | true |  |  |  | "null__NULL__Ada%s" | -1873267003 | [STRING "23.50", SHORT 0] | -5.8184734e-13 | "Ada" | 1582-10-10T15:39:22.5+05:30         |
    Then the streams match the reference encoder

  Scenario: Case 246
    Given the settings
      | payloadLayout   | flat |
      | trimApproximate | true |
    And the server has only the user "app" with the password "p@ss:/?# \"é"
    And the connection setting username is "app"
    And the connection setting password is "p@ss:/?# \"é"
    And the entity "customers" with the key "2"
    And the entity's schema is shop
    And the entity's pipelineBatchSize is 0
    And the key mapping
      | prefix | "ü:" |
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | 2: LONG             |
      | insert |          |             |               |                      |                | -1                  |
      | before |          |             |               |                      |                | 9223372036854775807 |
      | update | true     | "tx-41"     | 1409667873542 |                      |                | 9223372036854775807 |
      | insert |          | "0/16B3748" | 1586527582161 | "1e3"                | 1277660314927  | null                |
    And the source sends
      | op     | snapshot transaction | 2: LONG              |
      | update | "a \"b\" \\ü"        | -9223372036854775808 |
      | before |                      | 5164561573959843292  |
      | update |                      | 5164561573959843292  |
    And the source sends
      | op       | transaction | ts_ms         | 2: LONG              |
      | delete   |             |               | -1098660550822012667 |
      | delete   | "null"      | 1217557706037 | 6908702308617000721  |
      | delete   | "null"      |               | 9007199254740993     |
      | truncate |             |               | (absent)             |
      | insert   |             |               | 8766585239392717894  |
    Then the streams match the reference encoder

  Scenario: Case 247
    Given the settings
      | streamKeyPrefix           | "app:v1"   |
      | binaryEncoding            | base64     |
      | includeBeforeImage        | true       |
      | sourceChangeRetention     | 0          |
      | trimStrategy              | minid      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the entity "$1" with the key "z"
    And the entity's pipelineBatchSize is 4
    And the key mapping
      | prefix | "ü:" |
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | _transaction: INT | after: LOCAL_DATE_TIME | z: LONG | __proto__: ARRAY | _id: STRING       |
      | insert |  | "0/16B3748" | 1546479227354 |  | (absent) | 7733-12-24T16:19:31.05 | -7861392356668655921 | [STRING "true", {}] | "a\u{2028}b<now>" |
      | before |  |  |  |  | (absent) | 5175-06-24T04:58:15.000712202 | null | [INT 1, LONG -9045479772617460203] | "-0"              |
      | update |  |  |  | "tx-41" | (absent) | 2024-12-30T03:38:34.600150085 | null | [OFFSET_DATE_TIME 7847-06-16T21:43:35.5019-08:00] | "İ"               |
      | delete |  | "007" |  |  | (absent) | 4019-01-18T00:24:23.840200 | 9223372036854775807 | [] | null              |
      | truncate |  | "tx-41" |  |  | 1 | (absent) | (absent) | (absent) | (absent)          |
      | delete | true | "9007199254740993" |  |  | (absent) | 9692-09-20T00:00:00 | -4199474264445825266 | [[OFFSET_DATE_TIME 1437-01-01T13:07:46.088340-08:00, FLOAT 1.4E-45, {}]] | "w\u{1}\u{1}儦😀"   |
    Then the streams match the reference encoder

  Scenario: Case 248
    Given the settings
      | payloadLayout             | flat          |
      | nullValueMode             | OMIT_AND_LIST |
      | nullSentinel              | " "           |
      | trimStrategy              | MINID         |
      | trimMinIdRetentionSeconds | 2147483647    |
    And replies arrive one byte at a time
    And the entity "表" with the key "amount"
    And the connection is cut before XADD 3
    When the source sends
      | op       | snapshot | transaction        | amount: LONG         |
      | insert   |          |                    | 1127208590989490093  |
      | truncate |          |                    | (absent)             |
      | delete   | true     | "null"             | -3892904811085821354 |
      | before   |          |                    | null                 |
      | update   |          | "9007199254740993" | null                 |
    And the source sends
      | op     | snapshot | transaction        | ts_ms            | amount: LONG         |
      | before |          |                    |                  | -2505580611354662392 |
      | update | true     | "1e3"              | 9007199254740991 | -2505580611354662392 |
      | update |          | "9007199254740993" | 0                | 9223372036854775807  |
      | insert |          | "007"              | 0                | 2938333954502574796  |
      | insert |          | "a \"b\" \\ü"      | 0                | -4347825107292770710 |
    Given the entity "a::b" with the key "名前"
    When the source sends
      | op       | transaction | ts_ms | snapshot transaction | snapshot ts_ms   | id: STRING          | __op: STRING | amount: INT | 名前: LONG             |
      | truncate |             |       |                      |                  | (absent)            | (absent)     | (absent)    | (absent)             |
      | insert   |             |       |                      |                  | "a\u{85}bİ𞺷"        | "null'ခ"     | 1           | 4294967296           |
      | before   |             |       |                      |                  | "\t𚃧輧é\""           | "ᎁ"          | 2147483647  | -8254733533381046947 |
      | update   | "0/16B3748" | 1     |                      |                  | "a\u{85}b"          | ","          | -1476766206 | -8254733533381046947 |
      | delete   |             |       | "9007199254740993"   | 1691462343591    | null                | null         | 1295054288  | -1587550982008932541 |
      | insert   | "null"      | 1     | "0/16B3748"          | 9007199254740991 | "'a\u{85}ba\u{1f}b" | "23.50"      | null        | 9007199254740993     |
      | before   |             |       |                      |                  | null                | "{\"a\":1}"  | -2111823472 | 10000000             |
      | update   |             |       |                      |                  | (absent)            | (absent)     | (absent)    | 10000000             |
    Then the streams match the reference encoder

  Scenario: Case 249
    Given the settings
      | streamKeyPrefix    | "app:v1"   |
      | nullSentinel       | " "        |
      | binaryEncoding     | base64     |
      | includeBeforeImage | true       |
      | pipelineBatchSize  | 2147483647 |
      | trimMaxLen         | 1          |
    And the entity "%s" with the keys "payload", "😀"
    And the entity's schema is " "
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | amount: BYTE | ID: BIG_INTEGER | payload: LOCAL_DATE | _id: BIG_INTEGER | "😀": BIG_INTEGER | "back\\slash": BYTE_ARRAY | key: OFFSET_DATE_TIME             |
      | delete |  | "1e3" |  | null | 0 | 2024-12-30 | -1 | 0 | "" | 7969-06-28T16:00:15.0709872-08:00 |
      | insert | true |  |  | null | 2651308227881201851240744020 | 1582-10-10 | -1 | -8090162709643400620002609884490010 | null | 8672-06-22T17:40:17.042043+05:30  |
      | before |  |  |  | -62 | 1000000000000000000000000 | 9999-12-31 | 999006017300170082468012000972658 | -10117090063010789861000570390610474227280046583868301 | null | 1969-12-31T02:33:14.093Z          |
      | insert |  | "0/16B3748" | 0 | 0 | 1000000000000000000000000 | 9999-12-31 | 60242007779804090 | -10117090063010789861000570390610474227280046583868301 | "sQ==" | 0736-12-25T19:39:58.9804507-00:30 |
      | insert | true | "1e3" |  | 127 | -80290401004015780557854073153037059000 | 5230-01-17 | -4119248002303380844664 | 18446744073709551616 | "wZgVXFfpWQ==" | null                              |
    And the source sends
      | op | snapshot | amount: BYTE | ID: BIG_INTEGER | payload: LOCAL_DATE | _id: BIG_INTEGER | "😀": BIG_INTEGER | "back\\slash": BYTE_ARRAY | key: OFFSET_DATE_TIME              |
      | before |  | 127 | -1 | 1970-01-01 | 1040844024340733878200490 | 501307706056213594099 | "wJs=" | 0099-12-31T03:48:05.36106364+00:00 |
      | update |  | 127 | -1 | 1970-01-01 | 1040844024340733878200490 | 501307706056213594099 | "wJs=" | 0099-12-31T03:48:05.36106364+00:00 |
      | truncate |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                           |
      | before |  | 127 | 0 | 2024-02-29 | 1000000000000000000000000 | 16006 | "wdnHCpSIDA==" | 7620-01-22T02:15:15.1+14:00        |
      | update |  | 127 | 0 | 2024-02-29 | 1000000000000000000000000 | 16006 | "wdnHCpSIDA==" | 7620-01-22T02:15:15.1+14:00        |
      | before |  | -38 | null | 4958-08-21 | null | null | "zkdgOefSVyH2ZWXDiOzWdXwN/TdajllA7CfPT9Cx+M9ZZxB4LiQVh//CwkFDk79OlUtBsVFDnpQh4YEP/Awt7ZorjY1k+b3qqa/PumsDox1enEpFB4FZ/fNvKDx+" | 9884-03-04T19:15:11.37626586-03:30 |
      | update | true | -71 | 0 | 4958-08-21 | 18446744073709551616 | null | "OA==" | 8448-11-24T00:37:09.90+01:00       |
      | insert |  | 0 | -70028 | 3882-11-01 | 80126630101180068636000010 | -1 | "q83v" | null                               |
    And the source sends
      | op | transaction | ts_ms | snapshot transaction | snapshot ts_ms | amount: BYTE | ID: BIG_INTEGER | payload: LOCAL_DATE | _id: BIG_INTEGER | "😀": BIG_INTEGER | "back\\slash": BYTE_ARRAY | key: OFFSET_DATE_TIME               |
      | before |  |  |  |  | null | 366600071923084904808800840877 | 1969-12-31 | -49695079084174105191291810104553693003303260540500607001 | -810514100488005540258230024546875601060605302777507 | "6L7cX/M=" | 8264-03-18T10:15:00.000000001-00:30 |
      | update |  |  |  |  | 114 | -1 | 1969-12-31 | null | -810514100488005540258230024546875601060605302777507 | "GyiB6x/Aj1Y=" | 9999-12-31T14:33:11.0962009Z        |
      | insert | "0/16B3748" | 1610819349799 | "a \"b\" \\ü" | -1 | -78 | 7 | null | 40638048 | -52500738586081809405048006 | "q83v" | null                                |
    Then the streams match the reference encoder

  Scenario: Case 250
    Given the settings
      | includeBeforeImage    | false  |
      | trimApproximate       | false  |
      | sourceChangeRetention | 0      |
      | trimStrategy          | MaxLen |
      | trimMaxLen            | 1      |
    And the entity "a\\b" with the key "naïve"
    And the entity's pipelineBatchSize is 1
    When the source sends
      | op     | snapshot | snapshot transaction | snapshot ts_ms   | naïve: OTHER |
      | insert | true     | "1e3"                | 9007199254740991 | "null"       |
      | delete |          |                      |                  | "42"         |
    And the source sends
      | op     | snapshot | transaction   | ts_ms | snapshot transaction | snapshot ts_ms   | naïve: OTHER                           |
      | before |          |               |       |                      |                  | "POINT (1 2)"                          |
      | insert |          |               |       |                      |                  | "POINT (1 2)"                          |
      | insert | true     |               |       |                      |                  | "42"                                   |
      | update |          |               |       |                      |                  | "é1.0E7"                              |
      | before |          |               |       |                      |                  | "123e4567-e89b-12d3-a456-426614174000" |
      | update |          | "1e3"         | 1     | "null"               | 9007199254740991 | "123e4567-e89b-12d3-a456-426614174000" |
      | insert |          | "a \"b\" \\ü" | 1     |                      |                  | "\\n"                                  |
    And the source sends
      | op       | snapshot | naïve: OTHER                           |
      | before   |          | ""                                     |
      | update   |          | ""                                     |
      | before   |          | "42"                                   |
      | insert   |          | "42"                                   |
      | insert   | true     | null                                   |
      | insert   |          | "123e4567-e89b-12d3-a456-426614174000" |
      | truncate |          | (absent)                               |
      | before   |          | "酆Ada"                                 |
      | update   |          | "酆Ada"                                 |
    Then the streams match the reference encoder

  Scenario: Case 251
    Given the settings
      | nullValueMode  | SENTINEL |
      | binaryEncoding | BASE64   |
    And replies arrive one byte at a time
    And the key "a::b" holds a string
    And the entity "a::b" with the key "__proto__"
    When the source sends
      | op     | ID: MAP                                           | __proto__: STRING | after: BIG_DECIMAL | payload: BIG_DECIMAL |
      | delete | {" padded ": LOCAL_DATE_TIME 7769-12-12T00:00:00} | "a\u{85}b%s-0猒઱"  | null               | 0.210                |
    Then the write fails
    Given the entity "a.b" with the key "__op"
    And the entity's schema is " "
    And the connection is cut after XADD 1
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | __op: LONG | null: ARRAY | _ops: STRING | 2: LOCAL_DATE_TIME | id: LOCAL_TIME     |
      | before |  |  |  |  | 9007199254740993 | null | "\u{0}" | 2362-07-25T22:29:04.620788 | 02:15:15.1         |
      | update |  |  |  |  | 9007199254740993 | [{_nulls: OFFSET_TIME 02:15:15.1+14:00, " ": OTHER "\u{1b}[31m", naïve: OTHER "123e4567-e89b-12d3-a456-426614174000"}, [[], [OTHER "POINT (1 2)", OTHER "42", {"a.b": BIG_DECIMAL -403030804988119.67918028102937841050, _id: DOUBLE Infinity}, LONG null]], FLOAT -50.572235, [[[DOUBLE -3.3716188565725934e237, LOCAL_DATE_TIME 3631-10-14T17:10:55.0, BOOLEAN false], OFFSET_DATE_TIME 7714-12-10T10:15:00.000000001-12:00, OFFSET_DATE_TIME null], LOCAL_DATE_TIME 2024-12-30T00:00:00]] | "\"*%sé" | 1969-12-31T21:00:52.36 | 23:12:39.301860    |
      | before |  |  |  |  | 4294967296 | null | "\u{7f}10:15:00q" | null | 10:15:00.000000001 |
      | update | true |  |  |  | 4294967296 | [STRING "é\r\nǛ", DOUBLE -1.0453303857141365e-129, OFFSET_TIME 18:37:38.00+00:00] | "\\u0041" | 2024-02-29T00:27:58.00039 | 17:54:44.985927624 |
      | insert | true | "1e3" | -1 | "tx-41" | 9007199254740993 | [] | "\u{1}Ada" | 1749-12-18T23:59:59.999999999 | 07:02:36.5         |
    Given the entity "say \"hi\"" with the keys "say \"hi\"", "name"
    When the source sends
      | op     | snapshot | transaction        | ts_ms         | snapshot transaction | snapshot ts_ms | "say \"hi\"": STRING     | name: BOOLEAN |
      | before |          |                    |               |                      |                | "\\n"                    | false         |
      | update |          | "007"              |               |                      |                | "\\n"                    | false         |
      | delete | true     |                    |               |                      |                | "\\u0041+OK\r\n+OK\r\n𝸲" | null          |
      | delete |          |                    |               | "a \"b\" \\ü"        | 1              | "a\u{c}b໿𘙋"              | null          |
      | before |          |                    |               |                      |                | "\n"                     | false         |
      | update |          | "a \"b\" \\ü"      |               |                      |                | "\n"                     | false         |
      | delete |          | "0/16B3748"        | 1796002963291 | "1e3"                | 1              | ""                       | true          |
      | insert |          | "9007199254740993" | 1002590748582 |                      |                | "\u{0}໧诼é"               | true          |
    Then the streams match the reference encoder

  Scenario: Case 252
    Given the settings
      | payloadLayout             | flat  |
      | nullSentinel              | "∅"   |
      | includeBeforeImage        | true  |
      | trimApproximate           | false |
      | pipelineBatchSize         | 1000  |
      | trimStrategy              | MINID |
      | trimMinIdRetentionSeconds | 3600  |
    And the entity "customers" with the key "amount"
    And the entity's schema is dbo
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | tenant: MAP | naïve: BIG_INTEGER | null: BYTE | amount: STRING         |
      | delete |  | "1e3" | -1 | "null" | {"": LOCAL_DATE 0430-07-07, 10: FLOAT -2.267879e31, __proto__: STRING "true"} | 18446744073709551616 | null | "TZ$1"                 |
      | truncate | true |  |  |  | (absent) | (absent) | (absent) | (absent)               |
      | before |  |  |  |  | {10: OFFSET_TIME 23:59:56.0104+00:00, id: LOCAL_DATE_TIME 6262-04-16T00:00:00} | -1 | 45 | "😀NULL芡{\"a\":1}1.0E7" |
      | update |  | "007" |  |  | {} | -899016200360067033567022 | 43 | "😀NULL芡{\"a\":1}1.0E7" |
      | insert | true |  |  |  | {_id: [SHORT -15834, INT -1]} | 66886109484809362036004006782958237646517865010771190914867 | 127 | "true"                 |
      | delete |  |  |  |  | null | 18446744073709551616 | -1 | "-0"                   |
      | insert |  |  |  |  | (absent) | (absent) | (absent) | "::"                   |
    And the source sends
      | op | snapshot | transaction | ts_ms | tenant: MAP | naïve: BIG_INTEGER | null: BYTE | amount: STRING |
      | insert |  |  |  | {} | 51501073047117424392015002010066083052 | -128 | "ᙲiZ"          |
      | delete |  |  |  | {payload: SHORT -1} | -600012104706007017010317566277775 | -116 | "\u{8}"        |
      | delete |  | "a \"b\" \\ü" | -1 | {} | -4056360206106070 | -128 | ""             |
      | before |  |  |  | {MAXLEN: BIG_INTEGER 18446744073709551616} | -1 | 106 | null           |
      | update | true |  |  | {} | -23108410897238030953357092468130454657008591065385 | -74 | null           |
      | before |  |  |  | null | 1000000000000000000000000 | 52 | null           |
      | insert |  | "9007199254740993" |  | {名前: OFFSET_DATE_TIME 5123-11-16T00:00:00-00:30, before: SHORT 32767} | -42030715030 | -1 | null           |
    Then the streams match the reference encoder

  Scenario: Case 254
    Given the settings
      | streamKeyPrefix    | ""            |
      | jsonFieldName      | _op           |
      | nullValueMode      | omit_and_list |
      | binaryEncoding     | hex           |
      | includeBeforeImage | true          |
      | pipelineBatchSize  | 2             |
      | trimStrategy       | NONE          |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "orders" with the key "after"
    And the entity's schema is "Ünï.code"
    And the entity's pipelineBatchSize is -1
    When the source sends
      | op | transaction | ts_ms | _nulls_: OTHER | _ops: MAP | after: LONG | "a.b": STRING        |
      | insert |  |  | "\u{7f}" | {_id: {_op: BIG_DECIMAL 987.0278103096E+13, " ": []}, before: {"": LONG -4141209651771944392, amount: {_id: SHORT -3207, MAXLEN: BIG_INTEGER -44553888019618, name: {"😀": OFFSET_DATE_TIME 6984-08-11T02:15:15.1Z}}, payload: {}}, "back\\slash": FLOAT -5.0186955e18} | null | "éa\u{1f}b"          |
      | insert |  |  | "$1" | {2: [LOCAL_TIME 02:15:15.1], "": [], payload: {}} | 9223372036854775807 | "שלום"               |
      | insert |  |  | (absent) | (absent) | 4070798898135140920 | (absent)             |
      | insert |  |  | "0" | null | 7072496028224804922 | "a\u{85}bᒤZ\\u0041 " |
      | truncate | "a \"b\" \\ü" | 1 | (absent) | (absent) | (absent) | (absent)             |
    Given the entity "a\\b" with the key "a"
    And the entity's schema is "Ünï.code"
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | _Op: OFFSET_TIME | name: BOOLEAN | _ops: MAP | a: LONG | _keys: INT |
      | before |  |  |  |  | 00:34:35.476+00:00 | true | {2: {ID: {id: FLOAT Infinity, amount: STRING "a\u{2028}b"}, payload: [[BYTE 121], STRING "{\"a\":1}*睙", {data: BYTE_ARRAY "ppOz", op: BIG_DECIMAL 23.50, _ops: INT 1729623030}, []]}} | 9007199254740993 | (absent)   |
      | update | true |  | "null" | 9007199254740991 | 00:34:35.476+00:00 | true | {2: {ID: {id: FLOAT Infinity, amount: STRING "a\u{2028}b"}, payload: [[BYTE 121], STRING "{\"a\":1}*睙", {data: BYTE_ARRAY "ppOz", op: BIG_DECIMAL 23.50, _ops: INT 1729623030}, []]}} | 9007199254740993 | 1          |
      | delete |  | "1e3" |  |  | 11:24:30.57630+05:45 | true | {"": {key: {id: BYTE_ARRAY "", "": []}, " padded ": STRING "true\u{1b}[31m{}nulla\u{feff}b", " ": {after: {" padded ": SHORT 32767}}}, _id: [], 10: {_op: OFFSET_TIME 22:29:08.00126+14:00, "a,b": [], tenant: OTHER "\t\\n"}} | null | (absent)   |
    Then the write fails
    When the source sends
      | op | snapshot | transaction | snapshot transaction | snapshot ts_ms | _Op: OFFSET_TIME | name: BOOLEAN | _ops: MAP | a: LONG             |
      | before |  |  |  |  | 10:43:49.88935+05:45 | true | {__op: LOCAL_TIME 19:12:36, before: STRING "İ\u{1}ྣᒝ"} | 10000000            |
      | update | true |  | "tx-41" | -1 | 02:15:15.1+00:00 | true | {} | 10000000            |
      | truncate |  | "a \"b\" \\ü" |  |  | (absent) | (absent) | (absent) | (absent)            |
      | insert |  | "1e3" | "9007199254740993" |  | 10:15:00+00:00 | true | {tenant: []} | -1                  |
      | before |  |  |  |  | 12:00:00+00:00 | true | null | 5795053127193130091 |
      | update | true |  |  |  | 12:00:00-03:30 | true | {a: STRING "", _id: {}} | 5795053127193130091 |
    Given the entity "orders" with the key "after"
    And the entity's schema is "Ünï.code"
    And the entity's pipelineBatchSize is -1
    And the connection is cut after XADD 1
    When the source sends
      | op     | transaction        | _nulls_: OTHER                         | _ops: MAP       | after: LONG | "a.b": STRING |
      | before |                    | "123e4567-e89b-12d3-a456-426614174000" | {tenant: INT 1} | 0           | ""            |
      | insert | "9007199254740993" | "POINT (1 2)"                          | {}              | 0           | "NULL"        |
    Then the streams match the reference encoder

  Scenario: Case 255
    Given the settings
      | streamKeyPrefix           | "ü $1\\"      |
      | streamKeyTemplate         | "all changes" |
      | payloadLayout             | Json          |
      | nullValueMode             | OMIT_AND_LIST |
      | pipelineBatchSize         | 2147483647    |
      | trimMinIdRetentionSeconds | 0             |
    And the entity "customers" with the key "__op"
    And the connection is cut before XADD 6
    When the source sends
      | op     | snapshot | transaction | snapshot transaction | snapshot ts_ms | __op: LONG           |
      | update |          |             |                      |                | 1845450518586401237  |
      | before |          |             |                      |                | null                 |
      | update |          |             | "0/16B3748"          | 0              | null                 |
      | insert | true     | "null"      | "9007199254740993"   |                | -1                   |
      | insert | true     |             | "null"               | 1              | -9223372036854775808 |
      | before |          |             |                      |                | 9122799095128346885  |
      | update | true     | "null"      |                      |                | 9122799095128346885  |
      | before |          |             |                      |                | -9223372036854775808 |
      | update |          |             |                      |                | -9223372036854775808 |
    Given the entity "a::b" with the key "null"
    When the source sends
      | op       | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | after: BYTE | "say \"hi\"": LOCAL_DATE | "a,b": OTHER   | key: BYTE | null: STRING | _snapshot: INT |
      | delete   |          |             |               |                      |                | 120         | 1582-10-10               | "{}"           | -128      | "a\u{85}b"   | 1              |
      | truncate | true     | "1e3"       |               |                      |                | (absent)    | (absent)                 | (absent)       | (absent)  | (absent)     | (absent)       |
      | insert   |          | "0/16B3748" | 1569570881031 | "1e3"                | 1006636833446  | 0           | 6996-06-13               | "\u{8}trueAԟ/" | -1        | "예"          | (absent)       |
    Then the streams match the reference encoder

  Scenario: Case 256
    Given the settings
      | streamKeyPrefix    | ""                          |
      | streamKeyTemplate  | "{collection}-{collection}" |
      | payloadLayout      | Json                        |
      | jsonFieldName      | "the \"body\""              |
      | nullSentinel       | "\\N"                       |
      | binaryEncoding     | hex                         |
      | includeBeforeImage | false                       |
      | emitMarkerEvents   | true                        |
    And the entity "表" with the key "_nulls"
    And the entity's streamKey is "{entity}"
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | _nulls: LONG | MAXLEN: DOUBLE | "back\\slash": ARRAY | before: OTHER | null: INT | __op: INT | _Op: MAP                                        |
      | before |  |  |  | -1 | 0 | [LOCAL_DATE 1025-02-18] | ",(absent)" | 1 | 936683516 | {before: {}, " ": {}}                           |
      | insert |  | "tx-41" | 1888996152172 | -1 | 1.0E7 | [[[[[[[[[[[[[[[BIG_INTEGER 18446744073709551616]]]]]]]]]]]]]]] | "POINT (1 2)" | -2140138673 | -377345852 | {}                                              |
      | before |  |  |  | 4294967296 | -0.0 | [BIG_INTEGER -70624124400] | "+OK\r\n" | 1000 | null | {}                                              |
      | update | true |  |  | 4294967296 | 100 | [[BIG_INTEGER null, BOOLEAN null], LOCAL_TIME 05:44:54.2, [DOUBLE 100, [{}, FLOAT 3.4028235e38, SHORT 32767], INT -2147483648, INT 2147483647], {__proto__: [{data: BYTE -1, key: INT 1, _Op: SHORT -28777}, BYTE_ARRAY "tgDFQ6swakF75/fGglmH3P8hHWInkoPDY5+s74OVPNK9IWF/ijUD8RSQ3kfh9Lhx5fICWw83/5kkVjIV4D0suIKrckz6", {}, {}], 名前: OFFSET_DATE_TIME 3548-07-18T00:00:00+05:30, "two\nlines": LOCAL_DATE_TIME 0001-01-01T02:15:15.1}] | "{\"a\":1}{\"a\":1}'Ꮾ" | 7 | -183162660 | {"a:b": [], __op: BYTE -1, "": BYTE_ARRAY null} |
      | before |  |  |  | 4294967296 | 2.92127379633545e-157 | [INT 555991626, OFFSET_TIME 03:37:16.4+05:30, BIG_INTEGER 18446744073709551616] | null | null | 7 | {}                                              |
      | update |  | "null" | 1428752292450 | 4294967296 | -1.6960594695180075e282 | [] | "\u{10ffff}" | 991584377 | 1 | {}                                              |
      | before |  |  |  | -8429809362842764305 | 1.0E7 | null | "莾" | -654036604 | null | {}                                              |
      | update | true |  |  | -8429809362842764305 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                        |
      | before |  |  |  | 8228923698365279119 | -1.2613798145129866e210 | null | null | 0 | -1187341072 | null                                            |
      | update |  |  |  | 8228923698365279119 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                        |
    And the source sends
      | op | snapshot transaction | snapshot ts_ms | _nulls: LONG | MAXLEN: DOUBLE | "back\\slash": ARRAY | before: OTHER | null: INT | __op: INT | _Op: MAP                                                     |
      | delete | "null" | -1 | -4268429469738840416 | -2.2431231825823533e69 | [{}, {_ops: [OTHER "POINT (1 2)", STRING "true"], "Full Name": [{amount: LOCAL_TIME null, "*": INT 1933329914}], __proto__: OFFSET_TIME null}, BIG_INTEGER 7] | "POINT (1 2)" | null | null | {_nulls: LOCAL_DATE 0099-12-31, "say \"hi\"": BYTE_ARRAY "q83v", tenant: STRING ""} |
      | before |  |  | 4294967296 | 0 | [STRING "", LONG -8677394639689965815, OTHER "POINT (1 2)"] | null | null | 1 | {payload: [{}], name: {naïve: [BOOLEAN false, OTHER "(absent)Ꮦİ", OTHER "42"]}} |
      | insert |  |  | 4294967296 | 1.535613072848244e150 | [] | null | 1000 | 646745154 | {"two\nlines": STRING "櫑*,𛯫촕"}                               |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                                     |
    And the source sends
      | op | transaction | ts_ms | _nulls: LONG | MAXLEN: DOUBLE | "back\\slash": ARRAY | before: OTHER | null: INT | __op: INT | _Op: MAP                                                     |
      | before |  |  | null | -0.0 | null | null | -77959831 | -109562301 | {}                                                           |
      | update | "0/16B3748" | 1468531368690 | null | 3.9095758415283987e297 | null | "POINT (1 2)" | null | -1 | null                                                         |
      | insert | "null" |  | -1 | Infinity | [[]] | "POINT (1 2)" | 297151044 | 7 | null                                                         |
      | delete | "0/16B3748" | 1216992146681 | -4976373508267430229 | 0 | [[LOCAL_TIME 22:34:07.0119600, STRING "\\'/", BYTE 65, BYTE_ARRAY "38aKow=="], BIG_DECIMAL 1429900602.2E+10, BYTE_ARRAY "bnVsbA==", BOOLEAN false] | "123e4567-e89b-12d3-a456-426614174000" | 503061951 | -2147483648 | {after: [{}], payload: LOCAL_DATE_TIME 1737-11-08T16:08:16.433801004, data: LONG 4294967296} |
      | before |  |  | 2636761281317697282 | 2.313853592991366e-51 | [LOCAL_DATE 1969-12-31, BOOLEAN false] | "{}::" | -2074171757 | 7 | {"Full Name": BIG_DECIMAL -0.1505}                           |
      | update | "0/16B3748" | 1180354943680 | 2636761281317697282 | 4.224053462277316e207 | null | "\t" | -1291492529 | -1983655237 | {MAXLEN: [FLOAT 0, BYTE_ARRAY "9/GzJUjQHAA="], _ops: LOCAL_DATE_TIME 1582-10-10T23:59:59.999999999, " ": [OFFSET_TIME 00:00:00-00:30, FLOAT 1.4179082e-9, STRING "-0", STRING ""]} |
      | before |  |  | -7870320948324441427 | 2.870666066806667e-253 | [] | null | 0 | 912749097 | {"*": BIG_DECIMAL 7000}                                      |
      | update |  |  | -7870320948324441427 | -0.0 | [SHORT -1, OFFSET_TIME 05:11:04.51579-03:30] | "*" | -462848452 | 0 | {tenant: OFFSET_DATE_TIME 0211-11-23T12:00:00+14:00, "": [], "two\nlines": {null: [BIG_DECIMAL 0.0000001, OFFSET_TIME 02:15:15.1+00:00, OFFSET_DATE_TIME 6820-03-08T09:51:38.227+05:30]}} |
    And the source sends
      | op | transaction | ts_ms | _nulls: LONG | MAXLEN: DOUBLE | "back\\slash": ARRAY | before: OTHER | null: INT | __op: INT | _Op: MAP         |
      | delete | "0/16B3748" |  | 9007199254740993 | 4.908121827542257e43 | [] | "-0" | null | -1167038943 | {"a\|b": INT -1} |
      | insert |  |  | -8589865966026610357 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)         |
      | delete | "null" | 0 | null | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)         |
      | before |  |  | -9223372036854775808 | 0.30000000000000004 | [ARRAY null, OTHER "123e4567-e89b-12d3-a456-426614174000", FLOAT -1.4121443e-9, BYTE_ARRAY "/w=="] | "" | -1 | 1000 | null             |
      | insert |  |  | -9223372036854775808 | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)         |
      | insert |  |  | -5356701704446317326 | 9.783099088294401e113 | [BYTE -128, LOCAL_DATE_TIME 1969-12-31T00:27:42.800360039, {amount: {名前: [LOCAL_DATE 0001-01-01], __proto__: FLOAT -1.0548452e-17}, 10: LOCAL_TIME 12:00:00}] | "POINT (1 2)" | 805351238 | 785199740 | null             |
      | truncate |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)         |
    Then the streams match the reference encoder

  Scenario: Case 257
    Given the settings
      | streamKeyPrefix | "{tag}" |
      | jsonFieldName   | payload |
      | trimApproximate | false   |
    And the entity "{x}" with the key "op"
    And the entity's schema is ""
    When the source sends
      | op     | transaction | snapshot transaction | op: BIG_INTEGER |
      | before |             |                      | 7               |
      | update | "1e3"       | "1e3"                | 7               |
    Then the streams match the reference encoder

  Scenario: Case 258
    Given the settings
      | payloadLayout             | json     |
      | metadataFieldPrefix       | __       |
      | nullValueMode             | sentinel |
      | binaryEncoding            | HEX      |
      | trimMaxLen                | -1       |
      | trimStrategy              | minid    |
      | trimMinIdRetentionSeconds | 86400    |
    And the entity "t" with the key "Full Name"
    And the entity's schema is ""
    And the entity's pipelineBatchSize is 2
    When the source inserts
      | snapshot transaction | snapshot ts_ms | z: OTHER                               | _ops: OFFSET_TIME | _Op: BYTE | "Full Name": INT | tenant: STRING | _op: BIG_INTEGER     |
      | "1e3"                | 0              | "123e4567-e89b-12d3-a456-426614174000" | 02:15:15.1+14:00  | null      | 1                | "::*"          | 18446744073709551616 |
      |                      |                | "123e4567-e89b-12d3-a456-426614174000" | 03:32:42+05:45    | -128      | -2147483648      | "NaN"          | null                 |
    And the source sends
      | op     | snapshot | snapshot transaction | snapshot ts_ms | z: OTHER       | _ops: OFFSET_TIME        | _Op: BYTE | "Full Name": INT | tenant: STRING       | _op: BIG_INTEGER |
      | before |          |                      |                | "10:15:00"*650 | 12:10:28.000700-08:00    | -62       | -2091879290      | "Ⴋ\u{10ffff}<now>\|" | 7                |
      | insert |          | "9007199254740993"   | 1364709674364  | null           | 02:15:15.1-03:30         | 127       | -2091879290      | " "                  | -1               |
      | before |          |                      |                | null           | 21:52:39.006678520+00:00 | -67       | -2147483648      | "(absent)"           | null             |
      | update | true     |                      |                | "POINT (1 2)"  | 14:33:37.00605208-00:30  | null      | -2147483648      | "a\u{c}b"            | null             |
    Given the entity "{x}" with the keys " padded ", "_id"
    And the entity's schema is shop
    And the entity's streamKey is " "
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | null: ARRAY | " padded ": STRING | payload: MAP | 10: BYTE_ARRAY | _id: BIG_INTEGER | a: OFFSET_DATE_TIME                 |
      | insert | true |  |  | [[], STRING "\u{7f}(absent)71.0E7a\u{2028}b", LOCAL_DATE_TIME 9455-12-16T21:16:18.384] | "\u{7f}" | {2: LONG 2510587690671119165} | "bnVsbA==" | 7 | null                                |
      | insert |  | "tx-41" | 1814536658551 | [[BYTE null, {"*": BIG_INTEGER -8079, after: BOOLEAN true}, INT -528824801, LOCAL_DATE_TIME 3566-06-20T10:48:27.0]] | "::" | {__op: BIG_INTEGER -1} | "RLhnuCGSzRPa/BGXtO9GTXbdZcPMhxGZpk8zq9TFUZ6nuHjxjrrPVyhFkD49cCn8HvNcOjD0bE/+itbrkPfg1E5w7k1iZm0vQO0FZpXDxkCkvT3yHCtN0GQsyRwo6gI3bF/mso1wJRurcIf0rjhsriDglO0=" | 43 | 1002-09-18T23:59:59.999999999-08:00 |
      | insert |  | "a \"b\" \\ü" |  | [{name: [FLOAT Infinity, {" ": LOCAL_DATE_TIME 1969-12-31T16:34:26.95000137, a: BYTE 0}, [], [LOCAL_DATE_TIME 3507-06-19T04:34:46.4202076]], op: OTHER "NaNשלום", "a:b": OFFSET_TIME 17:17:50.00+00:00}, LOCAL_DATE_TIME 2024-12-30T08:46:28.63838, INT 1224061275, LOCAL_DATE 3056-06-11] | "[1]笺9a" | {2: [LONG 0, {_nulls: {}}, {"Full Name": {"": FLOAT -0.0}}], "a\|b": []} | "q83v" | -106095032107708309434090490800238107919172185 | 4889-07-11T02:15:47.261978+00:00    |
      | before |  |  |  | [OFFSET_DATE_TIME 3229-10-12T12:00:00-03:30, BIG_DECIMAL 0.0000001, LOCAL_DATE 1970-01-01, [LOCAL_DATE 1970-01-01]] | "/" | {_ops: {_op: BIG_DECIMAL 531506026510192.98305}, " padded ": [STRING "u", {a: [OFFSET_TIME 13:15:16.547Z, BIG_INTEGER -9212105307004352804071501924736045087, OFFSET_TIME 00:00:00-08:00], __proto__: OFFSET_DATE_TIME 0099-12-31T23:59:59.999999999+00:00}, LONG -4964106724316547092]} | "q83v" | 450008096160071252 | 2024-02-29T10:27:39Z                |
      | update |  |  |  | [{}, LOCAL_TIME 10:14:47.687702, SHORT 3450] | "/" | {__op: LOCAL_TIME 10:17:09.980046, "*": BOOLEAN null} | "" | 450008096160071252 | null                                |
    Given the entity "t" with the key "Full Name"
    And the entity's schema is ""
    And the entity's pipelineBatchSize is 2
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | z: OTHER | _ops: OFFSET_TIME | _Op: BYTE | "Full Name": INT | tenant: STRING | _op: BIG_INTEGER                                 |
      | insert | true |  |  | "007" | 0 | "a\u{2028}b</b>&amp;𙔻" | null | -126 | -1 | "(absent)" | -84100306634643838122709400517                   |
      | truncate | true |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                         |
      | before |  |  |  |  |  | "123e4567-e89b-12d3-a456-426614174000" | 10:15:00.000000001-12:00 | -65 | 1928837905 | null | 290078052108000459747061266103690890340702005503 |
      | update |  | "007" |  | "1e3" |  | (absent) | (absent) | (absent) | 1928837905 | (absent) | (absent)                                         |
      | truncate |  | "null" | 1222285508739 |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)                                         |
      | before |  |  |  |  |  | "123e4567-e89b-12d3-a456-426614174000" | 01:28:49.828292986-08:00 | -128 | -353554655 | "'𞤁" | 7                                                |
      | insert |  |  |  |  |  | "ࡷ[1] \|" | 12:00:00-12:00 | null | -353554655 | "" | 9300890083767369703980895504                     |
      | update | true | "null" | 1344551015321 | "1e3" | 1424843419190 | "123e4567-e89b-12d3-a456-426614174000" | 02:15:15.1Z | 43 | 1692046506 | "" | -1                                               |
    Then the streams match the reference encoder

  Scenario: Case 259
    Given the settings
      | nullValueMode             | SENTINEL   |
      | nullSentinel              | "<nil>"    |
      | binaryEncoding            | Base64     |
      | includeBeforeImage        | false      |
      | trimStrategy              | minid      |
      | trimMinIdRetentionSeconds | 2147483647 |
    And the entity "a\\b" with the keys " padded ", "10"
    When the source sends
      | op       | snapshot | snapshot transaction | " padded ": LONG | 10: BIG_INTEGER                                              |
      | truncate |          | "a \"b\" \\ü"        | (absent)         | (absent)                                                     |
      | before   |          |                      | 10000000         | -987006280304946803010420806883163006100476500507263440945801 |
      | update   |          |                      | 10000000         | -987006280304946803010420806883163006100476500507263440945801 |
      | before   |          |                      | 10000000         | null                                                         |
      | truncate | true     |                      | 10000000         | null                                                         |
    And the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | " padded ": LONG     | 10: BIG_INTEGER                                      |
      | insert | true     |             |       | "1e3"                | 1377737664371  | 7499724283701684309  | -140401146057900955709527092083430400730501101276006 |
      | update |          |             |       |                      |                | 4294967296           | -970070208507475600574004                            |
      | before |          |             |       |                      |                | -8749403101056372301 | 2075010                                              |
      | insert |          |             |       |                      |                | -8749403101056372301 | 2075010                                              |
      | before |          |             |       |                      |                | 9223372036854775807  | 0                                                    |
      | insert |          |             |       |                      |                | 9223372036854775807  | 0                                                    |
      | before |          |             |       |                      |                | -7827878621029130243 | -129700821010100030755660890196502702089538          |
      | update |          | "1e3"       | 0     |                      |                | -7827878621029130243 | -129700821010100030755660890196502702089538          |
    Then the streams match the reference encoder

  Scenario: Case 260
    Given the settings
      | payloadLayout     | Json          |
      | jsonFieldName     | _op           |
      | nullValueMode     | omit_and_list |
      | binaryEncoding    | BASE64        |
      | pipelineBatchSize | 2             |
      | trimStrategy      | MaxLen        |
      | trimMaxLen        | 2147483647    |
    And the entity "a::b" with no key
    And the entity's schema is dbo
    When the source sends
      | op     | transaction        | ts_ms            | a: OFFSET_TIME           | "a,b": OFFSET_TIME      | _nulls: BIG_INTEGER                              | "a.b": STRING              |
      | delete | "9007199254740993" | 0                | 12:00:00+00:00           | 06:27:10.096+00:00      | 1000000000000000000000000                        | "\|Adaa\u{c}b"             |
      | insert | "1e3"              | 1461332072930    | 20:15:49+00:00           | 23:47:54+00:00          | 18446744073709551616                             | "é"                       |
      | insert |                    |                  | 03:19:25.00+05:45        | 20:59:20.603-03:30      | 541695704613202496920006501650130510280946087280 | "NULL"                     |
      | insert |                    |                  | (absent)                 | (absent)                | (absent)                                         | (absent)                   |
      | delete | "007"              | 9007199254740991 | 10:15:00.000000001+14:00 | 03:51:02.70518043+01:00 | -1                                               | "\":NaN0"                  |
      | before |                    |                  | 10:15:00-08:00           | 07:02:40.394-00:30      | 7                                                | "a\u{feff}b'\t\u{10ffff}𔇠" |
      | update |                    |                  | 21:47:31-08:00           | 06:56:10.0882+00:00     | null                                             | "𓯁\u{10ffff}"              |
    Given the entity "{x}" with the keys "op", "_op", "Full Name"
    And the entity's schema is ""
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | op: STRING | _Op: SHORT | "say \"hi\"": STRING | name: LOCAL_DATE | _op: BIG_INTEGER | "Full Name": LONG | "a.b": MAP | z: FLOAT     |
      | truncate | true |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)     |
      | before |  |  |  |  |  | "\u{10ffff}" | 32767 | "1.0E7" | null | 1000000000000000000000000 | -319596837949472370 | {"😀": OFFSET_TIME 18:12:40.1560Z, amount: DOUBLE -7.791980135989413e-185} | 1.035491e-30 |
      | update |  | "9007199254740993" | 1302695039139 | "1e3" | -1 | "\u{10ffff}" | -1 | "__NULL__" | 0531-04-15 | 1000000000000000000000000 | -319596837949472370 | {z: BYTE_ARRAY "QaLb", "say \"hi\"": BIG_INTEGER -5, payload: LOCAL_TIME 10:15:00} | -4.701159e34 |
      | before |  |  |  |  |  | "007a\u{feff}b돢[1]" | -27440 | "::" | 1441-01-24 | 0 | null | null | Infinity     |
      | update |  | "0/16B3748" |  | "1e3" |  | "007a\u{feff}b돢[1]" | 32767 | "İ::" | 3102-05-15 | 0 | null | {after: {_op: DOUBLE -2.0390535234415884e30, naïve: {_ops: BOOLEAN true}}, "": LOCAL_TIME 01:15:13.0} | 6.7821884e19 |
      | delete |  |  |  |  |  | "" | -1 | ":" | 9999-12-31 | -574002331365800019020041733100003070980320100902 | 0 | {"a,b": INT 922497045} | -246.10332   |
      | insert |  |  |  |  |  | "Z檄+OK\r\n" | 31489 | "\na\u{85}b{}" | 0001-01-01 | 0 | 8106893429867163292 | {} | 0            |
      | before |  |  |  |  |  | null | 32767 | null | 0681-03-15 | -5714008075700408870900 | 2642217141072832485 | {"": [{}, LOCAL_DATE_TIME 9460-02-01T10:15:00, OFFSET_TIME 12:00:00+01:00, {_op: {a: BOOLEAN true}}]} | 3.4028235e38 |
      | update |  |  |  |  |  | null | 32767 | "%s🶊E<now>NULL" | 0001-01-01 | -5714008075700408870900 | 2642217141072832485 | {"😀": BYTE_ARRAY "bnVsbA==", "a:b": BYTE -128} | -Infinity    |
    And the source sends
      | op | snapshot | transaction | ts_ms | op: STRING | _Op: SHORT | "say \"hi\"": STRING | name: LOCAL_DATE | _op: BIG_INTEGER | "Full Name": LONG | "a.b": MAP | z: FLOAT      |
      | before |  |  |  | "$1" | 0 | "é" | 2024-12-30 | null | 9007199254740993 | {} | -Infinity     |
      | update |  | "tx-41" | 0 | "$1" | -32768 | "23.50𛵤%s" | 1229-08-09 | null | 9007199254740993 | {"": LONG 0} | 0.34646478    |
      | insert | true | "1e3" | 1 | "Z" | -32768 | "W" | null | 0 | -1 | null | -47729108.0   |
      | before |  |  |  | "a\u{a0}ba\u{2028}b,a\u{85}b0" | null | "é" | 2769-06-15 | -41300001114041006677280254205709070059406 | null | {"back\\slash": BOOLEAN null, MAXLEN: {op: BYTE 127, 2: {}, _Op: BYTE 0}} | -0.0          |
      | update |  | "null" | 1615257667238 | "a\u{a0}ba\u{2028}b,a\u{85}b0" | 23378 | "" | 7568-05-07 | -41300001114041006677280254205709070059406 | null | {a: [BIG_INTEGER 6303950362072043309321576793759510076901116608380301003128], ID: [LOCAL_TIME 07:20:50.76]} | -1.5749527e37 |
    And the source sends
      | op | op: STRING | _Op: SHORT | "say \"hi\"": STRING | name: LOCAL_DATE | _op: BIG_INTEGER | "Full Name": LONG | "a.b": MAP | z: FLOAT       |
      | insert | "" | 0 | "\r\nNaNa\u{2028}b뾶null" | 1970-01-01 | 8725359700010303 | -1 | {} | Infinity       |
      | delete | "😀" | 0 | "𓧪10:15:00" | 9766-08-27 | -690760576010591141020930055100305816401470 | 8271889763092919234 | {2: [], "a\|b": STRING "__NULL__", "*": LOCAL_DATE 1970-01-01} | -1.1925607e-33 |
    Then the streams match the reference encoder

  Scenario: Case 261
    Given the settings
      | payloadLayout       | FLAT |
      | metadataFieldPrefix | _    |
      | nullSentinel        | "∅"  |
      | binaryEncoding      | hex  |
      | includeBeforeImage  | true |
    And the entity "{x}" with the keys "id", "two\nlines", "2"
    And the entity's schema is " "
    And the entity's streamKey is ""
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | id: STRING | "two\nlines": LONG | naïve: MAP | op: STRING | "Full Name": MAP | 2: INT | payload: OTHER | after: MAP                                                   |
      | before |  |  |  |  |  | "" | -885899059450705825 | {_op: OTHER "123e4567-e89b-12d3-a456-426614174000"} | ":a\u{85}b" | {key: {}, null: DOUBLE Infinity, "a\|b": LOCAL_DATE null} | 980035570 | "\\a\u{a0}b" | {}                                                           |
      | update | true |  |  |  |  | "" | -885899059450705825 | {op: [BOOLEAN false]} | " " | {name: [BIG_DECIMAL 0.0000001, LOCAL_DATE_TIME 1582-10-10T12:00:00, SHORT -1]} | 980035570 | "POINT (1 2)" | {"Full Name": LOCAL_DATE 2685-01-23}                         |
      | insert | true |  |  | "9007199254740993" | 1303833061317 | "{entity}" | 4294967296 | null | "{}\u{7f} NaN" | {_nulls: [BYTE null, BIG_DECIMAL -0.101623200075620970, INT 1000, LOCAL_DATE 4880-06-21]} | 1000 | null | null                                                         |
      | before |  |  |  |  |  | null | -1060320309050295599 | {tenant: INT 1} | null | {" ": LOCAL_DATE 9999-12-31, tenant: BOOLEAN false} | 2147483647 | "-0" | {after: [{}], "😀": [SHORT -1], op: OFFSET_DATE_TIME 1582-10-10T04:59:09.315093608-12:00} |
      | update |  |  |  |  |  | null | -1060320309050295599 | {tenant: INT 1} | null | {" ": LOCAL_DATE 9999-12-31, tenant: BOOLEAN false} | 2147483647 | "-0" | {after: [{}], "😀": [SHORT -1], op: OFFSET_DATE_TIME 1582-10-10T04:59:09.315093608-12:00} |
      | before |  |  |  |  |  | "\\n" | -9223372036854775808 | {"a\|b": LOCAL_DATE null, "a:b": SHORT 32767} | "</b>&amp;" | {null: BIG_INTEGER -532138146003903310720000200108087247080560061193, "*": {"a:b": {data: [], z: {MAXLEN: LOCAL_DATE_TIME 5553-10-10T00:37:39.009052}}, "*": BYTE_ARRAY null}, " ": {MAXLEN: FLOAT Infinity, _Op: BIG_DECIMAL null}} | 1 | "123e4567-e89b-12d3-a456-426614174000" | {}                                                           |
      | update |  |  |  |  |  | "\\n" | -9223372036854775808 | null | "NULL" | {_id: BIG_INTEGER 35109658000, naïve: []} | 1 | "POINT (1 2)" | {}                                                           |
      | insert |  | "1e3" |  |  |  | "*" | 9007199254740993 | {name: [STRING "aß", DOUBLE null], " ": {10: LOCAL_DATE_TIME 1443-03-28T17:01:07.83}, z: BYTE_ARRAY "pApO0GYoITc="} | "Q\u{0}ß " | null | -2147483648 | "Ada" | {_id: [STRING "", [BYTE_ARRAY "cBzt"], BOOLEAN false, DOUBLE -3.7728496633510396e-149], tenant: [BYTE_ARRAY "Bg==", LOCAL_DATE 5997-08-17, BYTE_ARRAY "AAA=", LONG -7831389018731457335]} |
      | delete |  | "0/16B3748" | 1025081395407 |  |  | "Ada" | -7003564804210020873 | {} | "" | {name: BOOLEAN false} | -2090686810 | "é" | {null: STRING "\|"}                                          |
    Given the entity "orders" with the key "key"
    When the source sends
      | op       | snapshot | snapshot transaction | snapshot ts_ms | a: BIG_INTEGER | key: INT | amount: STRING | __op: ARRAY                                     |
      | before   |          |                      |                | 927401906260   | 1000     | "a"            | []                                              |
      | update   |          | "tx-41"              | 1156183923374  | -1             | 1000     | "1.0E7"        | [DOUBLE -7.185775133631054e-131, BOOLEAN false] |
      | truncate | true     | "tx-41"              | -1             | (absent)       | (absent) | (absent)       | (absent)                                        |
    Given the connection is cut before XADD 3
    When the source sends
      | op | snapshot | transaction | ts_ms | a: BIG_INTEGER | key: INT | amount: STRING | __op: ARRAY                                                  |
      | insert | true |  |  | -7600328630001700500 | 1 | null | [OTHER null, LOCAL_DATE 4467-07-25, INT 1846159216]          |
      | before |  |  |  | -38006000 | 0 | "::" | []                                                           |
      | update |  |  |  | (absent) | 0 | (absent) | (absent)                                                     |
      | before |  |  |  | 1000000000000000000000000 | null | "::İ𝛤" | [LOCAL_TIME 10:15:00.000000001, [{ID: LOCAL_TIME 01:07:08.38209, id: OFFSET_TIME 10:15:00-12:00, 名前: BIG_INTEGER 23384410100804072920023654}, LOCAL_DATE_TIME 0099-12-31T06:35:08.3609], BYTE_ARRAY "Xw=="] |
      | update | true |  |  | 0 | null | null | [[[[[[STRING "(absent)𓀄Z-0"]]]]]]                            |
      | before |  |  |  | -45 | -1048374447 | "007" | [[DOUBLE 5.0021725260678904e-148], BYTE_ARRAY "OCg+kA==", {}, BIG_INTEGER -1] |
      | update |  | "0/16B3748" | 9007199254740991 | 0 | -1048374447 | "" | null                                                         |
    Given XADD 1 is answered with the error "READONLY You can't write against a read only replica."
    When the source sends
      | op | snapshot | snapshot transaction | snapshot ts_ms | a: BIG_INTEGER | key: INT | amount: STRING | __op: ARRAY                                                  |
      | insert |  | "007" |  | null | 1346680559 | "/" | [LOCAL_DATE_TIME 2119-01-11T00:00:00]                        |
      | delete |  |  |  | -50108190920360100552303561940086061350224850324009301970399 | 1408695510 | "é" | [OTHER null, [LONG -9223372036854775808, LOCAL_DATE 3277-01-24, INT 1941103267, INT -138849268], INT 1584127398, OTHER null] |
      | insert | true | "a \"b\" \\ü" | 1933350052967 | (absent) | 2147483647 | (absent) | (absent)                                                     |
      | before |  |  |  | 0 | -2059164106 | "\n" | null                                                         |
      | update | true | "1e3" |  | null | -2059164106 | "嘬" | []                                                           |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 262
    Given the settings
      | payloadLayout             | flat  |
      | metadataFieldPrefix       | "§"   |
      | binaryEncoding            | hex   |
      | includeBeforeImage        | true  |
      | trimStrategy              | minid |
      | trimMinIdRetentionSeconds | 3600  |
    And the entity "a\\b" with no key
    And the entity's streamKey is "{a}:ü\n"
    When the source sends
      | op       | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms   |
      | insert   |          |             |       | "tx-41"              | 1479804990054    |
      | before   |          |             |       |                      |                  |
      | truncate |          |             |       | "9007199254740993"   | 9007199254740991 |
      | delete   |          |             |       |                      |                  |
      | delete   | true     | "1e3"       | 0     | "007"                |                  |
    Then the streams match the reference encoder

  Scenario: Case 263
    Given the settings
      | streamKeyPrefix  | cdc           |
      | nullValueMode    | OMIT_AND_LIST |
      | binaryEncoding   | hex           |
      | emitMarkerEvents | false         |
      | trimApproximate  | true          |
    And the entity "{x}" with the key "*"
    And the key mapping
      | suffix | END |
    When the source sends
      | op     | transaction | ts_ms         | "*": OFFSET_DATE_TIME               |
      | insert |             |               | 3453-10-19T10:15:00-03:30           |
      | before |             |               | 2024-02-29T10:15:00.000000001+14:00 |
      | update | "tx-41"     | 1294336729728 | 2024-02-29T10:15:00.000000001+14:00 |
    Given the entity "%s" with the key "data"
    And the entity's schema is ""
    When the source sends
      | op     | snapshot | transaction   | ts_ms         | snapshot transaction | data: INT   |
      | insert |          |               |               |                      | -399302708  |
      | before |          |               |               |                      | 1361461549  |
      | update |          |               |               |                      | 1361461549  |
      | insert | true     |               |               | "9007199254740993"   | -1080665122 |
      | insert | true     | "007"         | 1338543528023 |                      | -1          |
      | insert |          | "a \"b\" \\ü" | 1366078709128 |                      | 755224843   |
      | before |          |               |               |                      | -2069963268 |
      | update |          |               |               |                      | -2069963268 |
    Given the entity "{x}" with the key "*"
    And the key mapping
      | suffix | END |
    When the source sends
      | op       | snapshot | transaction | ts_ms            | snapshot transaction | "*": OFFSET_DATE_TIME         |
      | insert   |          | "0/16B3748" |                  | "007"                | 5890-05-14T12:53:03.050-08:00 |
      | before   |          |             |                  |                      | 6446-05-11T02:15:15.1-08:00   |
      | update   |          |             |                  |                      | 6446-05-11T02:15:15.1-08:00   |
      | delete   |          |             |                  |                      | 2861-04-12T13:11:24.405-12:00 |
      | truncate | true     | "null"      | 1766994724305    |                      | (absent)                      |
      | delete   |          | "007"       | 9007199254740991 |                      | 2024-12-30T13:50:13.0-00:30   |
      | delete   |          | "1e3"       | 1                | "1e3"                | 9758-05-13T12:00:00+05:45     |
    Then the streams match the reference encoder

  Scenario: Case 264
    Given the settings
      | streamKeyPrefix    | ""            |
      | payloadLayout      | flat          |
      | nullValueMode      | OMIT_AND_LIST |
      | includeBeforeImage | true          |
      | trimApproximate    | true          |
      | pipelineBatchSize  | 3             |
    And the entity "a.b" with the keys "__op", "__proto__"
    And the entity's schema is ""
    When the source sends
      | op       | snapshot | transaction        | ts_ms | __op: SHORT | __proto__: INT |
      | before   |          |                    |       | -14360      | -2147483648    |
      | update   | true     |                    |       | -14360      | -2147483648    |
      | insert   |          | "0/16B3748"        |       | -1          | null           |
      | insert   |          | "9007199254740993" |       | 32767       | 1000           |
      | truncate |          | "a \"b\" \\ü"      | -1    | (absent)    | (absent)       |
    And the source sends
      | op     | snapshot | transaction | ts_ms | __op: SHORT | __proto__: INT |
      | before |          |             |       | 32767       | 1              |
      | update |          |             |       | 32767       | 1              |
      | insert |          |             |       | 25469       | 1623786175     |
      | delete |          | "tx-41"     | 0     | -1          | 1000           |
      | before |          |             |       | -17591      | 0              |
      | update |          |             |       | -17591      | 0              |
      | before |          |             |       | -13764      | null           |
      | update | true     | "tx-41"     | 1     | -13764      | null           |
    And the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | __op: SHORT | __proto__: INT |
      | before |          |             |       |                      |                | null        | 7              |
      | update | true     |             |       |                      |                | null        | 7              |
      | before |          |             |       |                      |                | -32768      | 365287559      |
      | update |          |             |       | "0/16B3748"          | 1350134062714  | -32768      | 365287559      |
      | before |          |             |       |                      |                | 32767       | 1              |
      | update |          |             |       |                      |                | 32767       | 1              |
      | before |          |             |       |                      |                | 32767       | -2054376897    |
      | insert |          | "null"      | 0     | "1e3"                |                | 32767       | -2054376897    |
    And the source sends
      | op     | snapshot | __op: SHORT | __proto__: INT |
      | before |          | 909         | -1162060132    |
      | insert |          | 909         | -1162060132    |
      | insert | true     | 32767       | null           |
    Then the streams match the reference encoder

  Scenario: Case 265
    Given the settings
      | streamKeyTemplate         | "{prefix}{entity}:{" |
      | payloadLayout             | JSON                 |
      | jsonFieldName             | _op                  |
      | nullValueMode             | omit_and_list        |
      | nullSentinel              | "\\N"                |
      | binaryEncoding            | BASE64               |
      | includeBeforeImage        | true                 |
      | emitMarkerEvents          | false                |
      | pipelineBatchSize         | 2147483647           |
      | trimStrategy              | minid                |
      | trimMinIdRetentionSeconds | 86400                |
    And the entity "t" with the key "naïve"
    And the entity's schema is dbo
    And the entity's pipelineBatchSize is 0
    When the source sends
      | op     | transaction   | ts_ms | 名前: LOCAL_DATE | naïve: BIG_INTEGER   |
      | before |               |       | 0099-12-31     | 0                    |
      | update | "a \"b\" \\ü" | 0     | null           | 0                    |
      | before |               |       | 9999-12-31     | 18446744073709551616 |
      | update |               |       | 2646-02-05     | 18446744073709551616 |
    And the source sends
      | op       | snapshot | transaction        | ts_ms | 名前: LOCAL_DATE | naïve: BIG_INTEGER                           |
      | before   |          |                    |       | 4207-03-26     | -1                                           |
      | update   |          |                    |       | 0094-06-12     | -1                                           |
      | insert   | true     | "9007199254740993" | 1     | (absent)       | 36075760035003802307550990324494000000505600 |
      | truncate |          |                    |       | (absent)       | (absent)                                     |
      | delete   | true     | "a \"b\" \\ü"      | 0     | 9999-12-31     | -403506830502000010621958                    |
    Then the streams match the reference encoder

  Scenario: Case 266
    Given the settings
      | streamKeyPrefix     | "ü $1\\" |
      | payloadLayout       | json     |
      | jsonFieldName       | data     |
      | metadataFieldPrefix | "meta."  |
      | binaryEncoding      | HEX      |
      | includeBeforeImage  | true     |
      | trimStrategy        | NONE     |
    And the connection setting databaseName is "12"
    And the entity "表" with the key "say \"hi\""
    And the entity's schema is "$0"
    And the entity's pipelineBatchSize is 4
    And the connection is cut before XADD 1
    When the source sends
      | op     | transaction | ts_ms | snapshot transaction | after: BOOLEAN | 名前: LONG             | "say \"hi\"": STRING   |
      | before |             |       |                      | null           | -1267516679827599679 | "%s名前NULL륰\|"          |
      | insert |             |       |                      | true           | null                 | "%s名前NULL륰\|"          |
      | insert |             |       | "a \"b\" \\ü"        | false          | -3980050700151682213 | "é:__NULL__T{entity}" |
      | insert | "0/16B3748" | 0     |                      | null           | 4294967296           | "\t"                   |
    Then the streams match the reference encoder

  Scenario: Case 267
    Given the settings
      | payloadLayout       | FLAT    |
      | metadataFieldPrefix | "meta." |
      | nullSentinel        | null    |
      | binaryEncoding      | HEX     |
      | includeBeforeImage  | true    |
      | pipelineBatchSize   | 1000    |
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "$1" with the keys "null", " padded "
    And the entity's schema is dbo
    And XADD 1 is answered with the error "READONLY You can't write against a read only replica."
    When the source inserts
      | snapshot | null: BYTE_ARRAY | " padded ": OFFSET_DATE_TIME |
      | true     | "q83v"           | null                         |
    Then the write fails
    And the streams match the reference encoder

  Scenario: Case 268
    Given the settings
      | streamKeyTemplate   | "{prefix}{entity}:{" |
      | metadataFieldPrefix | _                    |
      | binaryEncoding      | base64               |
      | includeBeforeImage  | false                |
    And the entity "%s" with the key "10"
    When the source sends
      | op | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | id: MAP | "two\nlines": STRING | key: ARRAY | payload: LONG | _op_: MAP | 10: INT | tenant: BYTE_ARRAY |
      | insert | true | "1e3" |  |  |  | {" ": [LONG -3230007648824571765]} | "\u{10ffff}-0+OK\r\n𑶚\"" | [] | -9223372036854775808 | {amount: LOCAL_DATE 9805-10-03} | 1 | "+/+/"             |
      | delete |  | "007" | 1 | "null" | 1273825280497 | {_Op: FLOAT 1.5735089e-22} | ":" | [INT 2147483647, [{op: INT 2035387034, 2: BIG_INTEGER -1, " padded ": LONG -1}], FLOAT 1.4E-45, BOOLEAN true] | 0 | {} | -2147483648 | null               |
      | insert |  |  |  |  |  | {_ops: OFFSET_DATE_TIME 3267-08-17T15:18:05.400640+00:00, null: {" ": {payload: INT 1, _op: STRING "\u{10ffff}"}, 10: LOCAL_TIME 19:06:10.5076}} | "(absent)" | null | 0 | {"a,b": FLOAT 1.2118752e-30, after: INT 7} | -632277218 | "9ZcdgzE="         |
      | truncate |  |  |  |  |  | (absent) | (absent) | (absent) | (absent) | (absent) | (absent) | (absent)           |
    And the source inserts
      | transaction | ts_ms | snapshot transaction | id: MAP | "two\nlines": STRING | key: ARRAY | payload: LONG | _op_: MAP | 10: INT | tenant: BYTE_ARRAY |
      | "1e3" | 1687635797387 | "a \"b\" \\ü" | {} | "" | [{"a\|b": BYTE 95, key: OFFSET_DATE_TIME 2024-12-30T02:15:15.1+01:00, MAXLEN: FLOAT -0.0}, LOCAL_TIME 12:00:00, BYTE_ARRAY null] | -9223372036854775808 | {} | null | "OjoSkNkHcA=="     |
    Then the streams match the reference encoder
