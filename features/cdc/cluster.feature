Feature: Redis Cluster
  Additional hosts select a cluster. The streams "a", "b" and "c" start on three different nodes.
  A seed node is one that the settings name. The sink discovers the others.

  Background:
    Given the connection setting commandTimeoutSeconds is 5

  @CONN-8 @CONN-5 @CONN-1 @DLV-1
  Scenario: Entities on different nodes are all written
    Given a cluster of three nodes
    When the sink connects
    Then the sink has sent PING
    Given the entity "b" with the key "id"
    When the source inserts 2 rows
    Given the entity "c" with the key "id"
    When the source inserts 2 rows
    Given the entity "a" with the key "id"
    When the source inserts 2 rows
    Then the streams "a", "b", "c" are on different nodes
    And every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the golden file

  @CONN-8 @KEY-1 @TRIM-2 @keep-id=a-key-is-routed-as-it-is-written-hash-tag-and-all
  Scenario: A stream key is routed unchanged, with its hash tag
    Given a cluster of three nodes
    And the settings
      | trimStrategy | MAXLEN |
      | trimMaxLen   | 1000   |
    And the entity "t" with the key "id"
    And the entity's streamKey is {a}:orders
    When the source inserts 1 row
    Given the entity's streamKey is orders:{b}
    When the source inserts 1 row
    Given the entity's streamKey is {}注文
    When the source inserts 1 row
    And the source truncates
    Then the only streams are "{a}:orders", "orders:{b}", "{}注文"
    And every XADD carries MAXLEN ~ 1000
    And the streams match the golden file

  @CONN-8 @keep-id=one-live-seed-is-enough
  Scenario Outline: One reachable seed node is enough
    Given a cluster whose <seeds>
    And the connection setting commandTimeoutSeconds is 2
    Given the entity "b" with the key "id"
    When the source inserts 2 rows
    Given the entity "c" with the key "id"
    When the source inserts 2 rows
    Given the entity "a" with the key "id"
    When the source inserts 2 rows
    Then the streams "a", "b", "c" are on different nodes

    Examples:
      | case                                | seeds                            |
      | the first is dead                   | first seed is dead               |
      | one with no port takes the main one | only live seed has no port       |
      | the main host is a seed             | only live seed is the main host  |
      | the last of many                    | only live seed is the last of 20 |

  @CONN-8 @CONN-6 @keep-id=a-seed-that-never-answers-is-passed-over
  Scenario Outline: A seed node that never answers is skipped
    Given a cluster whose seeds are <seeds>
    And the connection setting commandTimeoutSeconds is 1
    And the entity "a" with the key "id"
    When the source inserts 1 row
    Then the stream "a" holds the row 1

    Examples:
      | case               | seeds                      |
      | the main host      | silent, live               |
      | among dead ones    | dead, silent, dead, live   |
      | after the live one | live, dead, silent         |

  @CONN-8 @CONN-1
  Scenario: Connecting to a cluster fails unless the reply is PONG
    Given a cluster of three nodes
    And PING is answered with "+OK"
    When the sink connects
    Then connecting fails

  @CONN-8 @CONN-4
  Scenario: The database is ignored
    Given a cluster of three nodes
    And the connection setting databaseName is 3
    Given the entity "b" with the key "id"
    When the source inserts 2 rows
    Given the entity "c" with the key "id"
    When the source inserts 2 rows
    Given the entity "a" with the key "id"
    When the source inserts 2 rows
    Then every XADD goes to database 0

  @CONN-8 @CONN-2 @keep-id=every-node-is-signed-in-to
  Scenario: The sink authenticates on every node
    Given a cluster whose first seed is dead
    And the server has only the user "app" with the password "s3cret"
    And the connection settings
      | username | app    |
      | password | s3cret |
    Given the entity "b" with the key "id"
    When the source inserts 2 rows
    Given the entity "c" with the key "id"
    When the source inserts 2 rows
    Given the entity "a" with the key "id"
    When the source inserts 2 rows
    Then every XADD comes from the user "app"

  @CONN-8 @CONN-7
  Scenario: Every node is reached over TLS
    Given a cluster of three nodes
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    Given the entity "b" with the key "id"
    When the source inserts 2 rows
    Given the entity "c" with the key "id"
    When the source inserts 2 rows
    Given the entity "a" with the key "id"
    When the source inserts 2 rows
    Then the streams "a", "b", "c" are on different nodes

  @CONN-8 @DLV-5
  Scenario: A slot moves between writes
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    When the source inserts 2 rows
    And the slot of "a" moves
    And the source inserts 2 rows
    And the slot of "a" moves
    And the source inserts 1 row
    Then the stream "a" holds the rows 1 to 5
    And the streams match the golden file

  @CONN-8 @DLV-5 @CONN-5
  Scenario Outline: A slot moves during a write, and the order holds
    Given a cluster of three nodes
    And the setting pipelineBatchSize is 2
    And the entity "a" with the key "id"
    When the source inserts 1 row
    Given the slot <moves> before XADD <nth>
    When the source inserts 6 rows
    Then the write succeeds
    And the stream "a" holds the rows 1 to 7
    And every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the golden file

    Examples:
      | case            | moves          | nth |
      | between batches | moves          | 3   |
      | inside a batch  | moves          | 4   |
      | with ASK        | starts to move | 3   |

  @CONN-8 @DLV-5 @CONN-2 @CONN-5 @CONN-7
  Scenario: A slot stays in migration for whole batches
    Given a cluster of three nodes
    And the server has the user "app" with the password "s3cret"
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection settings
      | username  | app    |
      | password  | s3cret |
      | enableTls | true   |
    And the settings
      | pipelineBatchSize | 34     |
      | trimStrategy      | MAXLEN |
      | trimMaxLen        | 1000   |
    And the entity "a" with the key "id"
    When the source inserts 1 row
    And the slot of "a" starts to move
    And the source inserts 37 rows
    And the source truncates
    And the slot has moved
    And the source inserts 2 rows
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the reference encoder

  @CONN-8 @DLV-5 @keep-id=while-a-slot-moves-each-of-its-streams-is-written-where-it-is
  Scenario: While a slot moves, each stream is written on the node that holds it
    Given a cluster of three nodes
    And the entity "{a}stays" with the key "id"
    When the source inserts 1 row
    Given the entity "{a}goes" with the key "id"
    When the source inserts 1 row
    And the slot of "{a}goes" starts to move
    And the source inserts 2 rows
    Given the entity "{a}stays" with the key "id"
    When the source inserts 2 rows
    Given the entity "{a}new" with the key "id"
    When the source inserts 2 rows
    And the slot has moved
    Then the stream "{a}stays" holds the rows 1, 5, 6
    And the stream "{a}goes" holds the rows 2 to 4
    And the stream "{a}new" holds the rows 7, 8

  @CONN-8 @DLV-5 @DLV-4 @O-17 @keep-id=a-write-that-meets-moved-and-then-ask-may-fail-but-loses-nothing
  Scenario: A write that gets MOVED and then ASK may fail, but loses nothing
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    When the source inserts 1 row
    And the slot of "a" moves
    And the slot of "a" starts to move
    And the source inserts 2 rows
    Then the write may fail
    When the slot has moved
    And the source inserts 1 row
    Then the write may fail
    And the stream "a" holds the rows 1, maybe 2, maybe 3, maybe 4

  @CONN-8 @DLV-5 @DLV-4 @O-17
  Scenario: A write that is redirected at every batch may fail, but loses nothing
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    And the entity's pipelineBatchSize is 1
    When the slot of "a" starts to move
    And the source inserts 12 rows
    Then the write may fail
    Given the entity "a" with the key "id"
    When the source inserts 130 rows
    Then the write may fail
    When the slot has moved
    And the source inserts 1100 rows
    Then the streams match the reference encoder

  @CONN-8 @DLV-5 @keep-id=a-cut-is-retried-on-a-node-that-is-not-the-first-seed
  Scenario: The sink retries after a disconnect from a node that is not the first seed
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    And the connection is cut after XADD 2
    When the source inserts 3 rows
    Then the stream "a" holds the rows 1 to 3
    And the streams match the golden file

  @CONN-8 @DLV-5 @keep-id=a-node-that-is-down-keeps-no-other-from-being-written-and-is-used-again
  Scenario: While a node is down the others are written, and it is used again when it returns
    Given a cluster of three nodes
    Given the entity "b" with the key "id"
    When the source inserts 2 rows
    Given the entity "c" with the key "id"
    When the source inserts 2 rows
    Given the entity "a" with the key "id"
    When the source inserts 2 rows
    When the node of "b" goes down
    And the source inserts 1 row
    And the node comes back
    Given the entity "b" with the key "id"
    When the source inserts 1 row
    Then the stream "a" holds the rows 5 to 7
    And the stream "b" holds the rows 1, 2, 8
    And the streams match the golden file

  @CONN-8 @DLV-5 @DLV-4 @O-17
  Scenario: A write to a node that is down for a while may fail, but the sink recovers
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    When the source inserts 1 row
    Given the stream's server is down for the first 300 ms of the write
    When the source inserts 2 rows
    Then the write may fail
    When the source inserts 1 row
    Then the stream "a" holds the rows 1, maybe 2, maybe 3, 4
    And the streams match the golden file

  @CONN-8 @DLV-6 @DLV-7
  Scenario: An error reply fails the write in a cluster too
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    When the source inserts 1 row
    Given XADD 2 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source inserts 3 rows
    Then the write fails
    When the source inserts 1 row
    Then the stream "a" holds the rows 1, 2, maybe 4, 5
    And the streams match the golden file

  @CONN-8 @DLV-4 @O-22 @keep-id=a-passing-error-is-retried-or-fails-the-write-and-is-never-taken-for-success
  Scenario Outline: A transient error is retried or fails the write, and never counts as success
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    When the source inserts 1 row
    Given XADD 2 is answered with the error "<case> <text>"
    When the source inserts 3 rows
    Then the write may fail
    And the streams match the golden file

    Examples:
      | case        | text                                           |
      | CLUSTERDOWN | The cluster is down                            |
      | TRYAGAIN    | Multiple keys request during rehashing of slot |
      | LOADING     | Redis is loading the dataset in memory         |
      | READONLY    | You can't write against a read only replica.   |

  @CONN-8 @CONN-7
  Scenario: A certificate from an unknown authority is refused in a cluster too
    Given a cluster of three nodes
    And the server uses TLS with a certificate from an unknown authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    When the sink connects
    Then connecting fails

  @CONN-8 @CONN-7
  Scenario: A certificate for another host is refused in a cluster too
    Given a cluster of three nodes
    And the server uses TLS with a certificate for another host
    And the sink is given the trust store
    And the connection setting enableTls is true
    When the sink connects
    Then connecting fails

  @CONN-8 @DLV-2 @DLV-5 @keep-id=a-redirection-and-a-cut-leave-the-size-of-a-batch-as-it-was
  Scenario: A redirection and a disconnect do not change the batch size
    Given a cluster of three nodes
    And the setting pipelineBatchSize is 4
    And the connection setting commandTimeoutSeconds is 20
    And the entity "a" with the key "id"
    And the slot moves before XADD 2
    When the source inserts 4 rows
    Given the connection is cut before XADD 2
    When the source inserts 4 rows
    And the source inserts 5 rows
    Then the write goes out in batches of 4, 1
    And the stream "a" holds the rows 1 to 13

  @CONN-8 @DLV-2
  Scenario: Batches are pipelined in a cluster too
    Given a cluster of three nodes
    And the setting pipelineBatchSize is 3
    And the connection setting commandTimeoutSeconds is 20
    And the entity "a" with the key "id"
    When the source inserts 1 row
    And the source inserts 5 rows
    Then the write goes out in batches of 3, 2
    And the stream "a" holds the rows 1 to 6

  @CONN-8 @strict @keep-id=a-node-that-is-down-keeps-no-sink-from-connecting
  Scenario: The sink connects while a node is down
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    When the node of "b" goes down
    And the source inserts 1 row
    Then the stream "a" holds the row 1

  @CONN-8 @CONN-3
  Scenario: With disableAuth no node gets the credentials
    Given a cluster whose first seed is dead
    And the connection settings
      | disableAuth | true   |
      | username    | app    |
      | password    | s3cret |
    And the entity "a" with the key "id"
    When the source inserts 1 row
    And the slot of "a" moves
    And the source inserts 1 row
    Then no username or password is sent

  @CONN-8 @CONN-7 @O-17 @keep-id=the-certificate-of-a-node-that-is-no-seed-is-verified-too
  Scenario: The certificate of a discovered node is verified too
    Given a cluster whose first seed is dead
    And the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the entity "a" with the key "id"
    When the sink connects
    Given an impostor stands in for the first 300 ms of the write
    When the source inserts 1 row
    Then the write may fail
    And the stream "a" holds the row maybe 1

  @CONN-8 @CONN-7 @CONN-2 @CONN-5 @keep-id=a-node-that-is-no-seed-gets-the-same-settings
  Scenario Outline: A discovered node gets the same connection settings as a seed node
    Given a cluster whose first seed is dead
    And the server uses TLS with a certificate from <authority>
    And the sink is given the trust store
    And the server has the user "app" with the password "s3cret"
    And the connection settings
      | enableTls              | true    |
      | trustServerCertificate | <trust> |
      | username               | app     |
      | password               | s3cret  |
      | clientName             | my-sink |
    And the entity "a" with the key "id"
    When the source inserts 1 row
    And the slot of "a" moves
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "my-sink"
    And the stream "a" holds the rows 1, 2

    Examples:
      | case            | authority            | trust |
      | the trust store | the known authority  | false |
      | no verification | an unknown authority | true  |

  @CONN-8 @DLV-5 @O-28 @strict
  Scenario: The main host stays down, and its slot goes to another node
    Given a cluster of three nodes
    And the entity "b" with the key "id"
    When the source inserts 1 row
    And the node of "b" goes down
    And the slot of "b" moves
    And the source inserts 1 row
    Then the stream "b" holds the rows 1, 2
