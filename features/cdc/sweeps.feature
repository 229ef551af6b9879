@sweep
Feature: Every fault at every command
  Each scenario runs once for each command that the sink sends, those of a handshake included, with a fault at that command.
  A database, a user, a name and a trim clause are set, so that the scenario fails if a recovery forgets one.
  After one lost connection the write must succeed. After two faults it may fail, but it may not lose or misplace an entry.

  Background:
    Given the server has the user "app" with the password "s3cret"
    And the connection settings
      | username              | app      |
      | password              | s3cret   |
      | databaseName          | 3        |
      | clientName            | sweep-me |
      | commandTimeoutSeconds | 5        |
    And the settings
      | trimStrategy      | MAXLEN |
      | trimMaxLen        | 1000   |
      | pipelineBatchSize | 2      |
    And the entity "t" with the key "id"

  @DLV-5 @DLV-4 @DLV-6 @CONN-2 @CONN-4 @CONN-5 @TRIM-2 @keep-id=a-second-fault-meets-each-command-of-the-recovery-from-a-cut
  Scenario Outline: A disconnect, then a second fault at each command of the recovery
    Given the entity's pipelineBatchSize is <batch>
    And each command in turn meets <first>
    And each command of the recovery in turn meets <second>
    When the source inserts <rows> rows
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

    Examples:
      | case                   | first      | second     | rows | batch |
      | cut before, cut before | cut-before | cut-before | 3    | 2     |
      | cut before, cut after  | cut-before | cut-after  | 3    | 2     |
      | cut before, error      | cut-before | error      | 3    | 2     |
      | cut after, cut before  | cut-after  | cut-before | 3    | 2     |
      | cut after, cut after   | cut-after  | cut-after  | 3    | 2     |
      | cut after, error       | cut-after  | error      | 3    | 2     |
      | two cuts in one batch  | cut-before | cut-before | 4    | 4     |

  @DLV-5 @DLV-4 @DLV-6 @DLV-7 @CONN-2 @CONN-4 @CONN-5 @TRIM-2 @keep-id=a-fault-meets-each-command-of-a-later-write
  Scenario Outline: A fault at each command of a later write
    When the source inserts 1 row
    And <earlier>
    And the source inserts 1 row
    Then the write <outcome>
    When the server closes the idle connections
    Given each command in turn meets cut-before, cut-after, error
    When the source inserts 2 rows
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

    Examples:
      | case                 | earlier                                         | outcome  |
      | after a reconnection | the server closes the idle connections          | succeeds |
      | after a failed write | XADD 1 is answered with the error "ERR not now" | fails    |

  @CONN-1 @CONN-2 @CONN-4 @CONN-5 @keep-id=a-fault-meets-each-command-of-connecting
  Scenario: A fault at each command while the sink connects
    Given each command in turn meets cut-before, cut-after, error
    When the sink connects
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the golden file

  @DLV-5 @DLV-4 @CONN-2 @CONN-4 @CONN-5 @CONN-6 @keep-id=a-stall-meets-each-command-of-a-reconnection
  Scenario: A stall at each command of a reconnection
    Given the connection setting commandTimeoutSeconds is 1
    When the sink connects
    And the server closes the idle connections
    Given each command in turn meets stall
    When the source inserts 1 row
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the golden file

  @DLV-5 @DLV-4 @DLV-6 @CONN-7 @CONN-2 @CONN-4 @CONN-5 @TRIM-3 @keep-id=a-fault-meets-each-command-of-a-reconnection-under-tls
  Scenario: A fault at each command of a reconnection with TLS
    Given the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting enableTls is true
    And the settings
      | payloadLayout             | JSON  |
      | trimStrategy              | MINID |
      | trimMinIdRetentionSeconds | 3600  |
      | trimApproximate           | false |
    When the sink connects
    And the server closes the idle connections
    Given each command in turn meets cut-after, error
    When the source inserts 2 rows
    And the source truncates
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

  @CONN-8 @DLV-5 @DLV-4 @DLV-6 @CONN-2 @CONN-5 @keep-id=a-fault-meets-each-command-of-a-recovery-in-a-cluster
  Scenario Outline: A fault at each command of a recovery in a cluster
    Given a cluster of three nodes
    And the setting trimApproximate is false
    And the entity "a" with the key "id"
    When the source inserts 1 row
    And <first>
    Given each command in turn meets cut-before, cut-after, error
    When the source inserts 2 rows
    And the source truncates
    And <then>
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

    Examples:
      | case       | first                                  | then                     |
      | from a cut | the server closes the idle connections | the source inserts 1 row |
      | from ASK   | the slot of "a" starts to move         | the slot has moved       |

  @CONN-8 @DLV-5 @DLV-4 @CONN-2 @CONN-5 @keep-id=a-fault-meets-each-command-of-the-first-write-to-a-node-that-is-no-seed
  Scenario: A fault at each command of the first write to a discovered node
    Given a cluster whose first seed is dead
    And the entity "a" with the key "id"
    And each command in turn meets cut-before, cut-after, error
    When the source inserts 1 row
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

  @CONN-8 @DLV-5 @CONN-6 @keep-id=a-stall-meets-each-command-of-the-first-write-to-a-node-that-is-no-seed
  Scenario: A stall at each command of the first write to a discovered node
    Given a cluster whose first seed is dead
    And the connection settings
      | commandTimeoutSeconds | 1  |
      | clientName            | "" |
    And the entity "a" with the key "id"
    And each command in turn meets stall
    When the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection with no name
    And the streams match the reference encoder

  @DLV-5 @DLV-4 @DLV-7 @CONN-2 @CONN-4 @CONN-5 @O-17 @keep-id=a-fault-that-outlasts-the-retries-fails-the-write-or-is-waited-out
  Scenario Outline: If a fault lasts longer than the retries, the write fails or waits for its end
    Given the connection setting commandTimeoutSeconds is <timeout>
    When the source inserts 1 row
    Given <fault>
    When the source inserts 3 rows
    Then the write fails or succeeds
    When the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

    Examples:
      | case                | timeout | fault                                                          |
      | refused connections | 5       | the stream's server is down for the first 1500 ms of the write |
      | cuts                | 5       | every attempt is cut for the first 1500 ms of the write        |
      | stalls              | 1       | every attempt stalls for the first 4500 ms of the write        |

  @DLV-5 @CONN-6 @O-26 @strict @keep-id=a-connection-that-is-silent-for-good-is-replaced
  Scenario: The sink replaces a connection that hangs
    Given the connection setting commandTimeoutSeconds is 1
    And each command in turn meets silence
    When the source inserts 3 rows
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

  @DLV-5 @DLV-4 @DLV-6 @CONN-2 @CONN-4 @CONN-5 @sinkcheck-deep
  Scenario Outline: Three faults in a row
    Given each command in turn meets <first>
    And each command of the recovery in turn meets <second>
    And each command of the recovery in turn meets cut-before, cut-after, error
    When the source inserts 3 rows
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

    Examples:
      | case                   | first      | second     |
      | cut before, cut before | cut-before | cut-before |
      | cut before, cut after  | cut-before | cut-after  |
      | cut after, cut before  | cut-after  | cut-before |
      | cut after, cut after   | cut-after  | cut-after  |

  @DLV-5 @DLV-4 @DLV-6 @CONN-6 @sinkcheck-deep @keep-id=a-stall-is-one-of-two-faults
  Scenario Outline: Two faults, of which at least one is a stall
    Given the connection setting commandTimeoutSeconds is 1
    And each command in turn meets <first>
    And each command of the recovery in turn meets <second>
    When the source inserts 3 rows
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

    Examples:
      | case         | first     | second    |
      | stall, cut   | stall     | cut-after |
      | stall, error | stall     | error     |
      | stall, stall | stall     | stall     |
      | cut, stall   | cut-after | stall     |

  @CONN-8 @DLV-5 @DLV-4 @DLV-6 @sinkcheck-deep
  Scenario: Two faults in a cluster
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    And each command in turn meets cut-before, cut-after
    And each command of the recovery in turn meets cut-before, cut-after, error
    When the source inserts 3 rows
    And the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "sweep-me"
    And the streams match the reference encoder

  @DLV-5 @DLV-4 @DLV-7 @O-17 @sinkcheck-deep @keep-id=a-fault-of-many-seconds-fails-the-write-or-is-waited-out
  Scenario Outline: If a fault lasts many seconds, the write fails or waits for its end
    Given the connection setting commandTimeoutSeconds is 1
    And <fault>
    When the source inserts 3 rows
    Then the write fails or succeeds
    When the source inserts 1 row
    Then the streams match the reference encoder

    Examples:
      | case                | fault                                                           |
      | refused connections | the stream's server is down for the first 25000 ms of the write |
      | stalls              | every attempt stalls for the first 25000 ms of the write        |
