Feature: Times that a time zone skips or repeats
  A local time has no zone. A sink that takes it through one moves the times that the zone skips when its clocks go forward.

  @VAL-9
  Scenario Outline: A time at a clock change stays as it is
    Adapters run in Asia/Kolkata, whose clocks went forward at midnight on 1 September 1942.

    Given the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | v: <type> | list: ARRAY      |
      | 1       | <value>   | []               |
      | 1       | <value>   | [<type> <value>] |
    Then the last entry's field "v" is <value>
    And the last entry's member "v" of the field "_before" is "<value>"
    And its member "id" of the field "_keys" is 1
    And its field "list" is ["<value>"]

    Examples:
      | case                             | type             | value                     |
      | skipped in India                 | LOCAL_DATE_TIME  | 1942-09-01T00:30:15       |
      | a day that Samoa skipped         | LOCAL_DATE       | 2011-12-30                |
      | repeated in Europe, first        | OFFSET_DATE_TIME | 2024-10-27T02:30:15+02:00 |
      | repeated in Europe, again        | OFFSET_DATE_TIME | 2024-10-27T02:30:15+01:00 |
      | skipped in Europe, with a winter offset | OFFSET_DATE_TIME | 2024-03-31T02:30:15+01:00 |

  @VAL-9
  Scenario Outline: No zone moves a local time
    Each zone of the tz database whose clocks went forward by half an hour or more, from 1970 to 2023, skips one of these times.

    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | v: LOCAL_DATE_TIME  |
      | 0       | 1941-10-01T00:45:00 |
      | 1       | 1972-01-07T00:15:00 |
      | 2       | 1972-04-30T02:45:00 |
      | 3       | 1975-01-01T00:45:00 |
      | 4       | 1975-08-01T00:15:00 |
      | 5       | 1975-11-25T02:45:00 |
      | 6       | 1977-04-24T02:45:00 |
      | 7       | 1977-12-04T00:45:00 |
      | 8       | 1978-04-30T00:45:00 |
      | 9       | 1979-02-10T02:15:00 |
      | 10      | 1979-05-13T04:15:00 |
      | 11      | 1979-07-01T00:45:00 |
      | 12      | 1979-10-01T00:15:00 |
      | 13      | 1979-10-14T00:45:00 |
      | 14      | 1980-04-06T00:45:00 |
      | 15      | 1980-04-20T02:45:00 |
      | 16      | 1981-05-01T00:45:00 |
      | 17      | 1981-12-31T23:45:00 |
      | 18      | 1982-12-18T00:45:00 |
      | 19      | 1983-10-30T02:45:00 |
      | 20      | 1984-10-01T00:15:00 |
      | 21      | 1987-03-29T01:45:00 |
      | 22      | 1987-03-29T02:45:00 |
      | 23      | 1987-10-01T00:15:00 |
      | 24      | 1987-10-25T00:15:00 |
      | 25      | 1988-05-01T00:45:00 |
      | 26      | 1988-05-08T02:45:00 |
      | 27      | 1989-10-15T00:45:00 |
      | 28      | 1990-05-21T00:45:00 |
      | 29      | 1991-04-14T02:45:00 |
      | 30      | 1991-10-27T02:45:00 |
      | 31      | 1992-01-18T00:45:00 |
      | 32      | 1992-03-29T00:45:00 |
      | 33      | 1992-05-03T00:45:00 |
      | 34      | 1992-10-25T00:45:00 |
      | 35      | 1992-11-28T00:45:00 |
      | 36      | 1993-08-21T00:45:00 |
      | 37      | 1994-01-01T00:45:00 |
      | 38      | 1994-11-01T00:45:00 |
      | 39      | 1995-03-25T22:45:00 |
      | 40      | 1996-01-01T00:45:00 |
      | 41      | 1996-05-25T00:45:00 |
      | 42      | 1997-04-06T02:45:00 |
      | 43      | 1998-04-27T00:15:00 |
      | 44      | 2000-09-17T00:45:00 |
      | 45      | 2000-12-03T01:45:00 |
      | 46      | 2001-04-01T00:45:00 |
      | 47      | 2006-04-30T00:45:00 |
      | 48      | 2006-04-30T02:45:00 |
      | 49      | 2008-03-30T02:45:00 |
      | 50      | 2008-06-01T00:45:00 |
      | 51      | 2008-10-26T02:45:00 |
      | 52      | 2009-06-19T23:45:00 |
      | 53      | 2010-09-05T02:45:00 |
      | 54      | 2011-12-30T00:45:00 |
      | 55      | 2012-02-22T01:45:00 |
      | 56      | 2013-03-29T01:45:00 |
      | 57      | 2014-12-28T02:45:00 |
      | 58      | 2016-05-01T02:45:00 |
      | 59      | 2016-11-06T02:45:00 |
      | 60      | 2018-01-01T01:45:00 |
      | 61      | 2018-05-04T23:45:00 |
      | 62      | 2020-03-08T02:45:00 |
      | 63      | 2022-03-22T00:45:00 |
      | 64      | 2022-10-02T00:46:00 |
      | 65      | 2023-03-26T01:45:00 |
      | 66      | 2023-03-26T03:45:00 |
      | 67      | 2023-04-28T00:45:00 |
      | 68      | 2023-09-02T22:45:00 |
      | 69      | 2023-09-24T03:30:00 |
      | 70      | 2023-10-01T02:45:00 |
    Then the streams match the reference encoder

    Examples:
      | case |
      | FLAT |
      | JSON |
