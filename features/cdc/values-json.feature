Feature: Values in the JSON layout
  Each value is tried as a column, in the before image, and inside an array and a map.
  Floats and times are compared by value; every other value has only one correct text.

  Background:
    Given the settings
      | payloadLayout      | JSON |
      | includeBeforeImage | true |

  @VAL-1 @VAL-10
  Scenario Outline: Text
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case                   | type   | value                          | json                           |
      | other scripts          | STRING | "Grüße, Ελλάδα, 日本語"           | "Grüße, Ελλάδα, 日本語"           |
      | beyond 16 bits         | STRING | "😀𝒳"                           | "😀𝒳"                           |
      | not normalised         | STRING | "é é ﬁ"                       | "é é ﬁ"                       |
      | padded                 | STRING | " a  b\t"                      | " a  b\t"                      |
      | line breaks            | STRING | "a\r\nb\nc\r"                  | "a\r\nb\nc\r"                  |
      | quotes and backslashes | STRING | "\"a\" 'b' \\n \\"             | "\"a\" 'b' \\n \\"             |
      | control characters     | STRING | "a\u0000\u0001\b\f\u001f"      | "a\u0000\u0001\b\f\u001f"      |
      | markup                 | STRING | "a<b>&amp;/%s{0}$1"            | "a<b>&amp;/%s{0}$1"            |
      | like a command         | STRING | "\r\n*1\r\n$4\r\nPING\r\n"     | "\r\n*1\r\n$4\r\nPING\r\n"     |
      | like a number          | STRING | "1.0E7"                        | "1.0E7"                        |
      | like an integer        | STRING | "42"                           | "42"                           |
      | like a boolean         | STRING | "true"                         | "true"                         |
      | like a time            | STRING | "2016-10-15T02:15:00.10+00:00" | "2016-10-15T02:15:00.10+00:00" |
      | like JSON              | STRING | "{\"a\": [1.50, NaN]}"         | "{\"a\": [1.50, NaN]}"         |
      | valid JSON             | STRING | "{\"a\": [1.50]}"              | "{\"a\": [1.50]}"              |
      | like a placeholder     | STRING | "<now>"                        | "<now>"                        |

  @VAL-2 @VAL-10
  Scenario Outline: A boolean
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case  | type    | value | json  |
      | true  | BOOLEAN | true  | true  |
      | false | BOOLEAN | false | false |

  @VAL-3 @VAL-10
  Scenario Outline: An integer
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case            | type  | value                | json                 |
      | lowest byte     | BYTE  | -128                 | -128                 |
      | highest byte    | BYTE  | 127                  | 127                  |
      | lowest short    | SHORT | -32768               | -32768               |
      | lowest int      | INT   | -2147483648          | -2147483648          |
      | highest int     | INT   | 2147483647           | 2147483647           |
      | beyond a double | LONG  | 9007199254740993     | 9007199254740993     |
      | lowest long     | LONG  | -9223372036854775808 | -9223372036854775808 |
      | highest long    | LONG  | 9223372036854775807  | 9223372036854775807  |
      | a round long    | LONG  | 1000000000000000000  | 1000000000000000000  |
      | a small long    | LONG  | 1                    | 1                    |

  @VAL-4 @VAL-10
  Scenario Outline: A finite float
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case                 | type   | value                  | json                   |
      | whole                | DOUBLE | 100                    | 100.0                  |
      | ten places           | DOUBLE | -216237.00000035969    | -216237.0000003597     |
      | a sum                | DOUBLE | 0.30000000000000004    | 0.30000000000000004    |
      | ten million          | DOUBLE | 1e7                    | 1.0E7                  |
      | beyond a long        | DOUBLE | 1e21                   | 1.0E21                 |
      | leading zeros        | DOUBLE | 0.000125               | 1.25E-4                |
      | small                | DOUBLE | 0.000000000125         | 1.25E-10               |
      | lowest               | DOUBLE | 4.9E-324               | 4.9E-324               |
      | highest              | DOUBLE | 1.7976931348623157E308 | 1.7976931348623157E308 |
      | negative zero        | DOUBLE | -0.0                   | -0.0                   |
      | a narrow tenth       | FLOAT  | 0.1                    | 0.1                    |
      | narrow, nine digits  | FLOAT  | -103.217316            | -103.217316            |
      | narrow, whole        | FLOAT  | 16777216               | 1.6777216E7            |
      | narrow, lowest       | FLOAT  | 1.4E-45                | 1.4E-45                |
      | narrow, highest      | FLOAT  | 3.4028234E38           | 3.4028235E38           |
      | narrow negative zero | FLOAT  | -0.0                   | -0.0                   |

  @VAL-5 @VAL-10
  Scenario Outline: A float that is not finite
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case                     | type   | value     | json        |
      | NaN                      | DOUBLE | NaN       | "NaN"       |
      | infinity                 | DOUBLE | Infinity  | "Infinity"  |
      | negative infinity        | DOUBLE | -Infinity | "-Infinity" |
      | narrow NaN               | FLOAT  | NaN       | "NaN"       |
      | narrow infinity          | FLOAT  | Infinity  | "Infinity"  |
      | narrow negative infinity | FLOAT  | -Infinity | "-Infinity" |

  @VAL-6 @VAL-10
  Scenario Outline: A decimal
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case                       | type        | value     | json                               |
      | a trailing zero            | BIG_DECIMAL | 23.50     | "23.5"                             |
      | only zeros after the point | BIG_DECIMAL | 7000.00   | "7000"                             |
      | zeros before the point     | BIG_DECIMAL | 100       | "100"                              |
      | a positive exponent        | BIG_DECIMAL | 7E+3      | "7000"                             |
      | a large exponent           | BIG_DECIMAL | -1.20E+30 | "-1200000000000000000000000000000" |
      | a negative exponent        | BIG_DECIMAL | 1E-15     | "0.000000000000001"                |
      | an exponent of 125         | BIG_DECIMAL | 1E+125    | "100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000" |
      | an exponent of minus 130   | BIG_DECIMAL | 1E-130    | "0.0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001" |
      | zero with a scale          | BIG_DECIMAL | 0E-15     | "0"                                |
      | zero with an exponent      | BIG_DECIMAL | 0E+3      | "0"                                |
      | negative zero              | BIG_DECIMAL | -0.00     | "0"                                |
      | a negative fraction        | BIG_DECIMAL | -0.0500   | "-0.05"                            |
      | fifty digits               | BIG_DECIMAL | 1234567890123456789012345.67890123456789012345678910 | "1234567890123456789012345.6789012345678901234567891" |

  @VAL-7 @VAL-10
  Scenario Outline: A big integer
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case            | type        | value                                        | json                                           |
      | zero            | BIG_INTEGER | 0                                            | "0"                                            |
      | small           | BIG_INTEGER | 42                                           | "42"                                           |
      | beyond a long   | BIG_INTEGER | 18446744073709551617                         | "18446744073709551617"                         |
      | beyond 128 bits | BIG_INTEGER | -1000000000000000000000000000000000000000010 | "-1000000000000000000000000000000000000000010" |

  @VAL-8 @VAL-10 @CFG-1
  Scenario Outline: Bytes
    Given the setting binaryEncoding is <encoding>
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | v: BYTE_ARRAY | list: ARRAY                                   | map: MAP |
      | 1       | <value>       | [BYTE_ARRAY <value>]                          | {}       |
      | 1       | <value>       | [BYTE_ARRAY <value>, {m: BYTE_ARRAY <value>}] | {m: BYTE_ARRAY <value>, list: [BYTE_ARRAY <value>]} |
    Then the last entry's member "after.v" is "<text>"
    And its member "after.map" is {"m":"<text>","list":["<text>"]}
    And its member "before.v" is "<text>"
    And the streams match the golden file

    Examples:
      | case                               | encoding | value    | text     |
      | hex by default                     | (absent) | wygA/w== | c32800ff |
      | hex with leading zeros             | HEX      | AAAKCw== | 00000a0b |
      | hex of readable text               | HEX      | QWRh     | 416461   |
      | base64 with two pads               | BASE64   | wygA/w== | wygA/w== |
      | base64 with one pad and both signs | BASE64   | +/8=     | +/8=     |
      | base64 of readable text            | BASE64   | QWRh     | QWRh     |
      | base64 longer than a line          | BASE64   | +wIJEBceJSwzOkFIT1ZdZGtyeYCHjpWco6qxuL/GzdTb4unw9/4FDBMaISgvNj1ES1JZYGdudXyDipGYn6attLvCydDX3uXs8/oBCA8WHSQrMjlAR05VXGNq | +wIJEBceJSwzOkFIT1ZdZGtyeYCHjpWco6qxuL/GzdTb4unw9/4FDBMaISgvNj1ES1JZYGdudXyDipGYn6attLvCydDX3uXs8/oBCA8WHSQrMjlAR05VXGNq |

  @VAL-9 @VAL-10
  Scenario Outline: A date or time
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case                                      | type             | value                               | json                                  |
      | a leap day                                | LOCAL_DATE       | 2024-02-29                          | "2024-02-29"                          |
      | the first date                            | LOCAL_DATE       | 0001-01-01                          | "0001-01-01"                          |
      | the last date                             | LOCAL_DATE       | 9999-12-31                          | "9999-12-31"                          |
      | a date in a week of the next year         | LOCAL_DATE       | 2024-12-30                          | "2024-12-30"                          |
      | a day that some calendars skip            | LOCAL_DATE       | 1582-10-10                          | "1582-10-10"                          |
      | midnight                                  | LOCAL_TIME       | 00:00:00                            | "00:00"                               |
      | the last nanosecond                       | LOCAL_TIME       | 23:59:59.999999999                  | "23:59:59.999999999"                  |
      | a short fraction                          | LOCAL_TIME       | 13:05:00.1                          | "13:05:00.100"                        |
      | a fraction with leading zeros             | LOCAL_TIME       | 13:05:09.005                        | "13:05:09.005"                        |
      | a local time                              | LOCAL_DATE_TIME  | 2016-10-15T02:15:15                 | "2016-10-15T02:15:15"                 |
      | local midnight in a week of the next year | LOCAL_DATE_TIME  | 2024-12-30T00:00:00                 | "2024-12-30T00:00"                    |
      | one nanosecond before 1970                | LOCAL_DATE_TIME  | 1969-12-31T23:59:59.999999999       | "1969-12-31T23:59:59.999999999"       |
      | an early year and leading zeros           | LOCAL_DATE_TIME  | 0987-06-05T04:03:02.000001          | "0987-06-05T04:03:02.000001"          |
      | a time in UTC                             | OFFSET_TIME      | 10:15:00Z                           | "10:15Z"                              |
      | a time just behind UTC                    | OFFSET_TIME      | 23:59:59.000000001-00:30            | "23:59:59.000000001-00:30"            |
      | a time ahead of UTC                       | OFFSET_TIME      | 01:02:03+05:45                      | "01:02:03+05:45"                      |
      | an instant in UTC                         | OFFSET_DATE_TIME | 2016-10-15T02:15:15.120+00:00       | "2016-10-15T02:15:15.120Z"            |
      | an instant behind UTC                     | OFFSET_DATE_TIME | 2016-12-31T23:15:15.123456789-03:30 | "2016-12-31T23:15:15.123456789-03:30" |
      | the first instant                         | OFFSET_DATE_TIME | 0001-01-01T00:00:00+14:00           | "0001-01-01T00:00+14:00"              |
      | the last instant                          | OFFSET_DATE_TIME | 9999-12-31T23:59:59.999999999Z      | "9999-12-31T23:59:59.999999999Z"      |
      | an instant with leading zeros             | OFFSET_DATE_TIME | 2021-01-02T03:04:05.006+01:00       | "2021-01-02T03:04:05.006+01:00"       |

  @VAL-11 @VAL-10
  Scenario Outline: Another type
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY                           | map: MAP                                    |
      | 1       | <value>   | [<type> <value>]                      | {}                                          |
      | 1       | <value>   | [<type> <value>, {m: <type> <value>}] | {m: <type> <value>, list: [<type> <value>]} |
    Then the last entry's member "after.v" is <json>
    And its member "after.map" is {"m":<json>,"list":[<json>]}
    And its member "before.v" is <json>
    And the streams match the golden file

    Examples:
      | case               | type  | value                                  | json                                   |
      | a UUID             | OTHER | "123E4567-e89b-12d3-a456-426614174000" | "123E4567-e89b-12d3-a456-426614174000" |
      | like a number      | OTHER | "1.50"                                 | "1.50"                                 |
      | quotes and padding | OTHER | " {\"a\": \"é\"}"                      | " {\"a\": \"é\"}"                      |

  @VAL-1
  Scenario: Invisible characters are kept
    Given the entity "t" with the key "id"
    When the source inserts
      | id: INT | v: STRING | list: ARRAY |
      | 1       | "\u{feff}a\u{7f}\u{85}\u{a0}\u{2028}\u{2029}\u{fffd}" | ["\u{feff}a\u{7f}\u{85}\u{a0}\u{2028}\u{2029}\u{fffd}"] |
    Then the last entry's member "after.v" is "\u{feff}a\u{7f}\u{85}\u{a0}\u{2028}\u{2029}\u{fffd}"
    And the streams match the golden file

  @VAL-1
  Scenario: Long text is kept whole
    Given the entity "t" with the key "id"
    When the source inserts
      | id: INT | v: STRING |
      | 1       | "000é 001é 002é 003é 004é 005é 006é 007é 008é 009é 010é 011é 012é 013é 014é 015é 016é 017é 018é 019é 020é 021é 022é 023é 024é 025é 026é 027é 028é 029é 030é 031é 032é 033é 034é 035é 036é 037é 038é 039é 040é 041é 042é 043é 044é 045é 046é 047é 048é 049é 050é 051é 052é 053é 054é 055é 056é 057é 058é 059é 060é 061é 062é 063é 064é 065é 066é 067é 068é 069é 070é 071é 072é 073é 074é 075é 076é 077é 078é 079é 080é 081é 082é 083é 084é 085é 086é 087é 088é 089é 090é 091é 092é 093é 094é 095é 096é 097é 098é 099é 100é 101é 102é 103é 104é 105é 106é 107é 108é 109é 110é 111é 112é 113é 114é 115é 116é 117é 118é 119é 120é 121é 122é 123é 124é 125é 126é 127é 128é 129é 130é 131é 132é 133é 134é 135é 136é 137é 138é 139é 140é 141é 142é 143é 144é 145é 146é 147é 148é 149é 150é 151é 152é 153é 154é 155é 156é 157é 158é 159é 160é 161é 162é 163é 164é 165é 166é 167é 168é 169é 170é 171é 172é 173é 174é 175é 176é 177é 178é 179é 180é 181é 182é 183é 184é 185é 186é 187é 188é 189é 190é 191é 192é 193é 194é 195é 196é 197é 198é 199é 200é 201é 202é 203é 204é 205é 206é 207é 208é 209é 210é 211é 212é 213é 214é 215é 216é 217é 218é 219é 220é 221é 222é 223é 224é 225é 226é 227é 228é 229é 230é 231é 232é 233é 234é 235é 236é 237é 238é 239é 240é 241é 242é 243é 244é 245é 246é 247é 248é 249é 250é 251é 252é 253é 254é 255é 256é 257é 258é 259é" |
    Then the stream "t" has 1 entry
    And the streams match the golden file

  @VAL-10
  Scenario Outline: An array or a map
    Given the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> |
      | 1       | <value>   |
      | 1       | <value>   |
    Then the last entry's member "after.v" is <json>
    And its before is {"id":1,"v":<json>}
    And the streams match the golden file

    Examples:
      | case                              | type  | value                                | json                                             |
      | empty ones inside                 | ARRAY | [[], {}, [[]], {a: {}}, ""]          | [[],{},[[]],{"a":{}},""]                         |
      | order and repeats                 | ARRAY | [3, 1, 3, 2]                         | [3,1,3,2]                                        |
      | mixed types                       | ARRAY | [INT 1, "1", BIG_INTEGER 1, true, DOUBLE 1.5, BIG_DECIMAL 1.50, null] | [1,"1","1",true,1.5,"1.5",null]                  |
      | bytes as numbers                  | ARRAY | [BYTE 1, BYTE -1]                    | [1,-1]                                           |
      | odd member names                  | MAP   | {"": 1, "a \"b\"\\\n": 2, a.b: 3, é: 4, A: 5, a: 6} | {"":1,"a \"b\"\\\n":2,"a.b":3,"é":4,"A":5,"a":6} |
      | members named like indices        | MAP   | {0: "a", 1: "b"}                     | {"0":"a","1":"b"}                                |
      | members named like an object's    | MAP   | {"__proto__": 1, constructor: 2}     | {"__proto__":1,"constructor":2}                  |
      | members named like the protocol's | MAP   | {name: "n", type: "INT", value: "7"} | {"name":"n","type":"INT","value":"7"}            |
      | twelve levels deep                | MAP   | {a: [{b: [{c: [[[{d: [{e: [BYTE_ARRAY /w==, BIG_DECIMAL 7E+3, DOUBLE NaN, LONG 9007199254740993]}]}]]]}]}]} | {"a":[{"b":[{"c":[[[{"d":[{"e":["ff","7000","NaN",9007199254740993]}]}]]]}]}]} |

  @VAL-8 @VAL-10 @keep-id=the-binary-encoding-reaches-every-depth
  Scenario: The binary encoding applies inside nested arrays and maps
    Given the setting binaryEncoding is BASE64
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | v: ARRAY |
      | 1       | [[BYTE_ARRAY /w==, [BYTE_ARRAY ""]], {a: {b: [{c: BYTE_ARRAY +/8=}]}}] |
    Then the last entry's member "after.v" is [["/w==",[""]],{"a":{"b":[{"c":"+/8="}]}}]
    And the streams match the golden file

  @VAL-10
  Scenario Outline: Each element and member keeps its own type, whatever comes first
    Given the settings
      | payloadLayout      | JSON   |
      | binaryEncoding     | BASE64 |
      | includeBeforeImage | true   |
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | list: ARRAY                                                            | map: MAP                            |
      | 1       | [<first>, "1", INT 1, true, FLOAT 0.1, DOUBLE 0.1, BIG_DECIMAL 1.50, BYTE_ARRAY "+/8=", null, [1], {a: 1}, <first>] | {a: <first>, b: 1}                  |
      | 1       | [{a: <first>}, {a: "1"}, {a: 1}, {a: BIG_DECIMAL 1.50}, {b: true}, [<first>], [DOUBLE 0.1]] | {a: 1, b: <first>, c: "1", d: true} |
    Then the streams match the reference encoder

    Examples:
      | case       | first                      |
      | a string   | STRING "1"                 |
      | a boolean  | BOOLEAN true               |
      | an integer | INT 1                      |
      | a float    | FLOAT 0.1                  |
      | a double   | DOUBLE 0.1                 |
      | a decimal  | BIG_DECIMAL 1.50           |
      | bytes      | BYTE_ARRAY "+/8="          |
      | a time     | OFFSET_TIME 10:15:00+01:00 |
      | null       | INT null                   |
      | an array   | [INT 1]                    |
      | a map      | {a: INT 1}                 |
