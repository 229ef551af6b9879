Feature: The pages of the tour
  One page for each thing that the author of a consumer must know, on the table `shop.customers`.

  Background:
    Given the entity "customers" with the key "id"
    And the entity's schema is shop

  @OP-8 @OP-6 @KEY-3 @META-1
  Scenario: A snapshot copies the rows that exist
    A snapshot sends the table's rows as inserts with `_snapshot` true. Apply them like any insert.
    It may start with a truncate, which tells you to drop the rows that you have.
    The steps give the input, and the result shows the stream `shop:customers`: an entry for each change, and a line for each field.

    When the source sends
      | op       | snapshot | id: INT | name: STRING | city: STRING |
      | truncate | true     |         |              |              |
      | insert   | true     | 7       | Ada Lovelace | London       |
      | insert   | true     | 8       | Grace Hopper | New York     |
    Then the stream "shop:customers" holds the rows truncate, 7, 8
    And the last entry's snapshot is true
    And the streams match the golden file

  @OP-2 @FLAT-1 @META-2 @META-3
  Scenario: An insert holds the new row
    The metadata comes first, and then one field for each column. Store the row under the columns that `_keys` names.
    In the step, `transaction` and `ts_ms` are not columns. They describe the source's transaction.

    When the source inserts
      | transaction | ts_ms         | id: INT | name: STRING | city: STRING |
      | tx-501      | 1736150400000 | 9       | Alan Turing  | Manchester   |
    Then the last entry's op is insert
    And its keys is {"id":9}
    And its transaction is tx-501
    And the streams match the golden file

  @OP-3 @FLAT-4 @FLAT-7
  Scenario: An update holds the row as it is now
    The columns hold the new values, changed or not. The old row is in `_before`, but only with `includeBeforeImage`.
    The step gives one update as two rows: the old one, and then the new one.

    Given the setting includeBeforeImage is true
    When the source updates
      | id: INT | name: STRING | city: STRING |
      | 7       | Ada Lovelace | London       |
      | 7       | Ada Lovelace | Paris        |
    Then the last entry's field "city" is Paris
    And its before is {"id":7,"name":"Ada Lovelace","city":"London"}
    And the streams match the golden file

  @OP-4 @FLAT-4
  Scenario: A delete holds only the key
    Remove the row that `_keys` names. The row's earlier entries stay in the stream.

    When the source sends
      | op     | id: INT | name: STRING | city: STRING |
      | insert | 8       | Grace Hopper | New York     |
      | delete | 8       | Grace Hopper | New York     |
    Then the last entry's op is delete
    And it has no field "name"
    And the streams match the golden file

  @OP-5
  Scenario: A truncate is a marker
    Remove every row of the table when you read the marker. No deletes follow, and the stream keeps its entries.

    When the source sends
      | op       | id: INT | name: STRING | city: STRING |
      | insert   | 7       | Ada Lovelace | London       |
      | truncate |         |              |              |
      | insert   | 9       | Alan Turing  | Manchester   |
    Then the stream "shop:customers" holds the rows 7, truncate, 9
    And the streams match the golden file

  @FLAT-5
  Scenario: Null is not empty
    A null column has no field, and `_nulls` names it. Empty text and the text "null" are ordinary values.
    In the result, the city of customer 7 is empty and that of customer 8 is four letters. Only that of customer 9 is null.

    When the source inserts
      | id: INT | name: STRING | city: STRING |
      | 7       | Ada Lovelace | ""           |
      | 8       | Grace Hopper | "null"       |
      | 9       | Alan Turing  | null         |
    Then the last entry has no field "city"
    And its field "_nulls" is ["city"]
    And the streams match the golden file

  @OP-3 @FLAT-4 @FLAT-5
  Scenario: An unchanged large column may be left out
    Some sources do not send a large value that an update did not change. Here `notes` has no field and is not in `_nulls`,
    so keep its value. `city` is in `_nulls`, so it has become null.

    When the source sends
      | op     | id: INT | name: STRING | city: STRING | notes: STRING    |
      | insert | 7       | Ada Lovelace | London       | Many pages of it |
      | update | 7       | Ada King     | null         | (absent)         |
    Then the last entry has no field "notes"
    And its field "_nulls" is ["city"]
    And the streams match the golden file

  @OP-1 @OP-3
  Scenario: A change of key is one update
    No delete is sent for the old key. Take the old key from `_before` and the new one from the columns, and move the row.
    Do not take it from `_keys`. A sink may put either key there, which the result shows as `<O-11: ... | ...>`.

    Given the setting includeBeforeImage is true
    When the source updates
      | id: INT | name: STRING | city: STRING |
      | 7       | Ada Lovelace | London       |
      | 70      | Ada Lovelace | London       |
    Then the stream "shop:customers" has 1 entry
    And its field "id" is 70
    And its before is {"id":7,"name":"Ada Lovelace","city":"London"}
    And the streams match the golden file

  @ID-1 @META-4
  Scenario: The key columns identify a row
    Here the table has a key of two columns, in place of `id`.
    `_key` joins the values and does not escape them, so these two rows share it. `_keys` tells them apart.

    Given the entity "customers" with the keys "region", "code"
    And the entity's schema is shop
    When the source inserts
      | region: STRING | code: STRING | name: STRING |
      | eu::uk         | 7            | Ada Lovelace |
      | eu             | uk::7        | Alan Turing  |
    Then the last entry's key is shop::customers::eu::uk::7
    And its keys is {"region":"eu","code":"uk::7"}
    And the streams match the golden file

  @VAL-2 @VAL-6 @VAL-8 @VAL-9 @VAL-10
  Scenario: Flat values are text
    An entry does not give the types, so you must know them. A decimal loses its trailing zeros, and bytes are hex (the step gives them as Base64).

    When the source inserts
      | id: INT | active: BOOLEAN | credit: BIG_DECIMAL | born: LOCAL_DATE | photo: BYTE_ARRAY | tags: ARRAY    |
      | 7       | true            | 23.50               | 1815-12-10       | yv4=              | ["vip", "new"] |
    Then the last entry's field "credit" is 23.5
    And its field "photo" is cafe
    And the streams match the golden file

  @JSON-1 @JSON-2 @JSON-3 @JSON-4
  Scenario: The JSON layout has one field
    The row is in `after`. A null column is JSON null, and a column that was not sent is not there: see `notes` in the update.
    In the step, the line `before` is the old row of the update below it, so there are four changes.

    Given the settings
      | payloadLayout      | JSON |
      | includeBeforeImage | true |
    When the source sends
      | op       | id: INT | name: STRING | city: STRING | notes: STRING    |
      | insert   | 7       | Ada Lovelace | London       | Many pages of it |
      | before   | 7       | Ada Lovelace | London       | (absent)         |
      | update   | 7       | Ada Lovelace | null         | (absent)         |
      | delete   | 7       | Ada Lovelace | null         | (absent)         |
      | truncate |         |              |              |                  |
    Then the stream "shop:customers" holds the rows 7, 7, 7, truncate
    And the last entry's fields are "payload"
    And the streams match the golden file

  @DLV-5
  Scenario: A retry may repeat entries
    Redis stores two entries, but the sink does not get the replies and sends again. The stream may then hold the changes
    1, 2, 1, 2, 3, as the end of this page shows. Apply every entry in order, and let an insert replace a row that is there.
    Ada then moves back to London for a moment, and ends in Paris.

    Given the connection is cut after XADD 2
    When the source sends
      | op     | id: INT | name: STRING | city: STRING |
      | insert | 7       | Ada Lovelace | London       |
      | update | 7       | Ada Lovelace | Paris        |
      | insert | 8       | Grace Hopper | New York     |
    Then the write succeeds
    And the streams match the golden file

  @TRIM-2 @TRIM-5
  Scenario: Trimming removes the oldest entries
    Customer 7 is still in the table, but its entry has left the stream. A trimmed stream cannot rebuild the whole table.

    Given the settings
      | trimStrategy    | MAXLEN |
      | trimMaxLen      | 2      |
      | trimApproximate | false  |
    When the source inserts
      | id: INT | name: STRING | city: STRING |
      | 7       | Ada Lovelace | London       |
      | 8       | Grace Hopper | New York     |
      | 9       | Alan Turing  | Manchester   |
    Then every XADD carries MAXLEN = 2
    And the stream "shop:customers" holds the rows 8, 9
    And the streams match the golden file
