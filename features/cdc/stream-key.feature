Feature: The stream key
  An entity's own key comes first, then the template, then the parts joined by colons.

  @KEY-3 @CFG-1 @KEY-2
  Scenario Outline: The parts that are not blank are joined
    Given the settings
      | streamKeyPrefix   | <prefix>   |
      | streamKeyTemplate | <template> |
    And the entity <table> with the key "id"
    And the entity's schema is <schema>
    When the source inserts 1 row
    Then the only stream is <key>
    And the streams match the golden file

    Examples:
      | case                            | prefix    | template | schema    | table         | key                       |
      | all three                       | cdc       | (absent) | shop      | "orders"      | "cdc:shop:orders"         |
      | no prefix                       | (absent)  | (absent) | shop      | "orders"      | "shop:orders"             |
      | no scope                        | cdc       | (absent) | (absent)  | "orders"      | "cdc:orders"              |
      | empty prefix and scope          | ""        | ""       | ""        | "orders"      | "orders"                  |
      | blank prefix                    | " \t"     | (absent) | shop      | "orders"      | "shop:orders"             |
      | blank scope                     | cdc       | (absent) | " \t\r\n" | "orders"      | "cdc:orders"              |
      | empty collection                | cdc       | (absent) | shop      | ""            | "cdc:shop"                |
      | blank collection                | cdc       | (absent) | (absent)  | "  "          | "cdc"                     |
      | only a scope                    | (absent)  | (absent) | shop      | ""            | "shop"                    |
      | equal parts                     | t         | (absent) | t         | "t"           | "t:t:t"                   |
      | blank template                  | cdc       | " \t\n"  | shop      | "orders"      | "cdc:shop:orders"         |
      | colons are kept                 | "cdc:"    | (absent) | ":a"      | "b::c"        | "cdc:::a:b::c"            |
      | case, dots and spaces are kept  | CDC       | (absent) | My.Shop   | "Order Lines" | "CDC:My.Shop:Order Lines" |
      | other scripts                   | 変更        | (absent) | магазин   | "café🙂"       | "変更:магазин:café🙂"        |
      | braces are no placeholders here | "{scope}" | (absent) | shop      | "orders"      | "{scope}:shop:orders"     |

  @KEY-2
  Scenario Outline: A template is expanded
    Given the settings
      | streamKeyPrefix   | <prefix>   |
      | streamKeyTemplate | <template> |
    And the entity <table> with the key "id"
    And the entity's schema is <schema>
    When the source inserts 1 row
    Then the only stream is <key>
    And the streams match the golden file

    Examples:
      | case                              | prefix   | template                               | schema         | table        | key                           |
      | every placeholder                 | cdc      | {prefix}/{scope}/{collection}/{entity} | shop           | "orders"     | "cdc/shop/orders/shop.orders" |
      | each one twice                    | p        | {prefix}{prefix}{scope}{scope}{collection}{collection}{entity}{entity} | s              | "c"          | "ppssccs.cs.c"                |
      | no placeholder                    | cdc      | All-Changes                            | shop           | "orders"     | "All-Changes"                 |
      | the prefix only where it is named | cdc      | {collection}                           | shop           | "orders"     | "orders"                      |
      | no scope and no prefix            | (absent) | {prefix}:{scope}:{collection}:{entity} | (absent)       | "orders"     | "::orders:orders"             |
      | a blank scope                     | (absent) | [{scope}]{entity}                      | " \t"          | "orders"     | "[]orders"                    |
      | scope and collection are trimmed  | (absent) | [{scope}][{collection}]                | " \tmy shop\n" | "\r orders " | "[my shop][orders]"           |
      | other names stay                  | cdc      | {Scope}{COLLECTION}{tenant}{ scope }{schema}{table}{}{0} | shop           | "orders"     | "{Scope}{COLLECTION}{tenant}{ scope }{schema}{table}{}{0}" |
      | a hash tag                        | (absent) | {{scope}}:{collection}                 | shop           | "orders"     | "{shop}:orders"               |
      | lone braces and format signs      | (absent) | }%s $1 ${collection} {scope            | shop           | "orders"     | "}%s $1 $orders {scope"       |
      | values are not patterns           | "$&"     | {prefix}-{scope}-{collection}-{entity} | "a\\1"         | "$0$$"       | "$&-a\\1-$0$$-a\\1.$0$$"      |

  @KEY-1 @KEY-2 @KEY-3 @keep-id=an-entitys-own-key-is-taken-byte-for-byte-unless-it-is-blank
  Scenario Outline: An entity's streamKey is used unchanged, unless it is blank
    Given the settings
      | streamKeyPrefix   | cdc        |
      | streamKeyTemplate | <template> |
    And the entity "orders" with the key "id"
    And the entity's schema is shop
    And the entity's streamKey is <own>
    When the source sends
      | op       | id: INT |
      | insert   | 1       |
      | delete   | 1       |
      | truncate |         |
    Then the only stream is <key>
    And the stream <key> has 3 entries
    And the streams match the golden file

    Examples:
      | case                                 | template   | own                                    | key                                      |
      | over the prefix                      | (absent)   | Audit                                  | "Audit"                                  |
      | over the template                    | t:{entity} | Audit                                  | "Audit"                                  |
      | padded                               | (absent)   | " audit\t"                             | " audit\t"                               |
      | with placeholders                    | t:{entity} | {prefix}:{scope}:{collection}:{entity} | "{prefix}:{scope}:{collection}:{entity}" |
      | with a line break, in another script | (absent)   | "é\r\n注文"                              | "é\r\n注文"                                |
      | empty                                | (absent)   | ""                                     | "cdc:shop:orders"                        |
      | blank                                | (absent)   | " \t\r\n"                              | "cdc:shop:orders"                        |
      | blank, with a template               | t:{entity} | " "                                    | "t:shop.orders"                          |

  @KEY-1 @KEY-4 @keep-id=an-entitys-own-key-needs-no-collection
  Scenario: An entity with a streamKey needs no collection
    Given the entity "" with the key "id"
    And the entity's streamKey is audit
    When the source inserts 1 row
    Then the only stream is "audit"
    And the streams match the golden file

  @KEY-4 @DLV-7
  Scenario Outline: A blank key fails the write
    Given the settings
      | streamKeyPrefix   | <prefix>   |
      | streamKeyTemplate | <template> |
    And the entity <table> with the key "id"
    And the entity's schema is <schema>
    When the source sends
      | op   | id: INT |
      | <op> | <id>    |
    Then the write fails
    And nothing is appended
    Given the entity's streamKey is audit
    When the source inserts 1 row
    Then the only stream is "audit"
    And the streams match the golden file

    Examples:
      | case                          | prefix   | template         | schema   | table    | op       | id       |
      | every part empty              | (absent) | (absent)         | (absent) | ""       | insert   | 1        |
      | every part blank              | " "      | (absent)         | "\t"     | " "      | insert   | 1        |
      | a template that gives nothing | cdc      | {scope}          | (absent) | "orders" | insert   | 1        |
      | a template that gives a space | (absent) | {prefix} {scope} | (absent) | "orders" | delete   | 1        |
      | a marker                      | (absent) | (absent)         | (absent) | ""       | truncate | (absent) |

  @KEY-5 @META-1 @ID-1
  Scenario Outline: The key's settings change nothing inside the entry
    Given the settings
      | payloadLayout     | <layout>   |
      | streamKeyPrefix   | cdc        |
      | streamKeyTemplate | <template> |
    And the entity "orders" with the key "id"
    And the entity's schema is shop
    And the entity's streamKey is <own>
    When the source truncates
    Then the last entry's entity is shop.orders
    When the source inserts 1 row
    Then the last entry's entity is shop.orders
    And its key is shop::orders::2
    And the streams match the golden file

    Examples:
      | case              | layout | template              | own      |
      | flat, a prefix    | FLAT   | (absent)              | (absent) |
      | flat, a template  | FLAT   | {prefix}-{collection} | (absent) |
      | flat, its own key | FLAT   | (absent)              | audit    |
      | json, a prefix    | JSON   | (absent)              | (absent) |
      | json, a template  | JSON   | {prefix}-{collection} | (absent) |
      | json, its own key | JSON   | (absent)              | audit    |

  @KEY-1 @KEY-3 @META-1 @DLV-1 @keep-id=each-write-is-keyed-by-its-own-entity
  Scenario: Each write goes to the stream of its entity
    Given the entity "orders" with the key "id"
    And the entity's schema is eu
    When the source inserts 1 row
    Given the entity's schema is us
    When the source inserts 1 row
    Given the entity's streamKey is audit
    When the source inserts 1 row
    Given the entity "orders" with the key "id"
    When the source inserts 1 row
    Given the entity's schema is eu
    When the source inserts 1 row
    Then the only streams are "eu:orders", "us:orders", "audit", "orders"
    And the stream "eu:orders" holds the rows 1, 5
    And the streams match the golden file

  @KEY-2 @KEY-5 @META-1 @META-4 @ID-1
  Scenario Outline: Entities that share a stream keep their own names and keys
    Given the setting payloadLayout is <case>
    And the setting streamKeyTemplate is changes
    And the entity "orders" with the key "id"
    When the source inserts 1 row
    Given the entity "customers" with the key "code"
    When the source inserts
      | id: INT | code: STRING |
      | 2       | ADA          |
    Then the only stream is "changes"
    And its entity is customers
    And its key is customers::ADA
    And its keys is {"code":"ADA"}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @KEY-1 @KEY-2 @KEY-3
  Scenario Outline: Every operation goes to the same stream in the JSON layout
    Given the settings
      | payloadLayout     | JSON       |
      | streamKeyPrefix   | cdc        |
      | streamKeyTemplate | <template> |
    And the entity "orders" with the key "id"
    And the entity's streamKey is <own>
    When the source sends
      | op       | snapshot | id: INT |
      | insert   | true     | 1       |
      | update   | false    | 1       |
      | delete   | false    | 1       |
      | truncate | true     |         |
    Then the only stream is <key>
    And the streams match the golden file

    Examples:
      | case        | template              | own      | key          |
      | a prefix    | (absent)              | (absent) | "cdc:orders" |
      | a template  | {collection}-{prefix} | (absent) | "orders-cdc" |
      | its own key | {collection}-{prefix} | audit    | "audit"      |
