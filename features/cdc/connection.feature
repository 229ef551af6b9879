Feature: Connecting
  The host, the credentials, the database, the name and the timeout.

  @CONN-1 @CONN-10
  Scenario Outline: Connecting sends PING
    Given the connection setting host is <host>
    When the sink connects
    Then connecting succeeds
    And the sink has sent PING
    And nothing is appended

    Examples:
      | case          | host      |
      | to an address | 127.0.0.1 |
      | to a name     | localhost |

  @CONN-1
  Scenario Outline: Connecting fails unless the reply is PONG
    Given the connection setting commandTimeoutSeconds is 2
    And PING is answered with "<reply>"
    When the sink connects
    Then connecting fails

    Examples:
      | case          | reply                                                          |
      | another word  | +OK                                                            |
      | an error      | -ERR not today                                                 |
      | no permission | -NOPERM this user has no permissions to run the 'ping' command |
      | no sign-in    | -NOAUTH Authentication required.                               |
      | a busy server | -BUSY Redis is busy running a script.                          |

  @CONN-1
  Scenario: The host is required
    Given the connection settings
      | host                  | (absent) |
      | commandTimeoutSeconds | 2        |
    When the sink connects
    Then connecting fails

  @CONN-1
  Scenario: Connecting fails when nothing listens
    Given the connection setting commandTimeoutSeconds is 1
    When the server goes down
    And the sink connects
    Then connecting fails

  @CONN-6 @CONN-1 @keep-id=the-timeout-bounds-the-wait-for-a-silent-server
  Scenario Outline: Connecting times out if the server does not answer
    Given the connection setting commandTimeoutSeconds is 1
    And <silence>
    When the sink connects
    Then connecting fails

    Examples:
      | case           | silence                       |
      | from the start | the server never answers      |
      | at PING        | the server never answers PING |

  @CONN-2 @CFG-1
  Scenario Outline: A password with no username signs in as the default user
    Given the server requires the password <password>
    And the connection settings
      | username    | <username> |
      | password    | <password> |
      | disableAuth | <disabled> |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then every XADD comes from the user "default"
    And the streams match the golden file

    Examples:
      | case                              | username | password            | disabled |
      | none                              | (absent) | "s3cret"            | (absent) |
      | empty                             | ""       | "s3cret"            | false    |
      | blank                             | " \t"    | "s3cret"            | false    |
      | a password that a URL would spoil | (absent) | " p@ss:w/rd?#%41 é" | false    |

  @CONN-2 @CONN-5
  Scenario Outline: A username signs in as that user, before the connection is named
    Given the server has <others> user <name> with the password "p@ss w0rd"
    And the connection settings
      | username | <name>    |
      | password | p@ss w0rd |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then every XADD comes from the user <name>
    And every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the golden file

    Examples:
      | case                       | others   | name       |
      | with the default user off  | only the | "app"      |
      | with the default user open | the      | "App:1@eu" |

  @CONN-2
  Scenario Outline: Wrong credentials fail the connection
    Given <server>
    And the connection settings
      | username              | <username> |
      | password              | <password> |
      | commandTimeoutSeconds | 2          |
    When the sink connects
    Then connecting fails

    Examples:
      | case                       | server                                    | username | password |
      | the default user's         | the server requires the password "s3cret" | (absent) | wrong    |
      | a user's                   | the server has only the user "app" with the password "s3cret" | app      | wrong    |
      | with the default user open | the server has the user "app" with the password "s3cret" | app      | wrong    |
      | an unknown user            | the server requires the password "s3cret" | nobody   | s3cret   |

  @CONN-3
  Scenario Outline: With disableAuth no credentials are sent
    Given the connection settings
      | disableAuth           | true       |
      | username              | <username> |
      | password              | s3cret     |
      | commandTimeoutSeconds | 5          |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the server closes the idle connections
    And the source inserts 1 row
    Then no username or password is sent
    And the streams match the golden file

    Examples:
      | case       | username |
      | a password | (absent) |
      | a user     | app      |

  @CONN-3 @CONN-1 @keep-id=with-disableauth-a-server-that-wants-a-password-is-not-reached
  Scenario: With disableAuth, connecting fails if the server requires a password
    Given the server requires the password "s3cret"
    And the connection settings
      | disableAuth           | true   |
      | password              | s3cret |
      | commandTimeoutSeconds | 2      |
    When the sink connects
    Then connecting fails
    And no username or password is sent

  @CONN-4
  Scenario Outline: The database is chosen by its index
    Given the connection setting databaseName is <name>
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then every XADD goes to database <index>
    And the streams match the golden file

    Examples:
      | case       | name  | index |
      | zero       | 0     | 0     |
      | three      | 3     | 3     |
      | two digits | 12    | 12    |
      | empty      | ""    | 0     |
      | blank      | " \t" | 0     |

  @CONN-4 @keep-id=a-database-name-that-is-no-index-fails-the-connection
  Scenario Outline: Connecting fails if the database name is not an index
    Given the connection settings
      | databaseName          | <name> |
      | commandTimeoutSeconds | 2      |
    When the sink connects
    Then connecting fails

    Examples:
      | case               | name   |
      | a word             | orders |
      | negative           | -1     |
      | a fraction         | 1.5    |
      | a whole fraction   | "1.0"  |
      | digits and letters | 3rd    |

  @CONN-4 @keep-id=a-database-that-the-server-lacks-is-not-replaced-by-another
  Scenario: The sink uses no other database if the chosen one does not exist
    Given the connection settings
      | databaseName          | 999999 |
      | commandTimeoutSeconds | 2      |
    And the entity "t" with the key "id"
    When the sink connects
    Then connecting may fail
    When the source inserts 1 row
    Then the write fails
    And nothing is appended

  @CONN-4 @CONN-5 @DLV-5 @keep-id=the-database-and-the-name-hold-after-a-reconnection
  Scenario Outline: The database and the client name are kept after a reconnection
    Given the connection settings
      | databaseName          | 3           |
      | clientName            | orders-sink |
      | commandTimeoutSeconds | <timeout>   |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And <fault>
    And the source inserts 1 row
    Then every XADD goes to database 3
    And every XADD comes from a connection named "orders-sink"
    And the stream "t" holds the rows 1, 2
    And the streams match the golden file

    Examples:
      | case          | timeout | fault                                  |
      | an idle close | 5       | the server closes the idle connections |
      | a cut         | 5       | the connection is cut before XADD 1    |
      | a timeout     | 1       | the connection stalls before XADD 1    |

  @CONN-4 @CONN-5 @DLV-7 @keep-id=the-database-and-the-name-hold-after-a-failed-write
  Scenario: The database and the client name are kept after a failed write
    Given the connection setting databaseName is 3
    And the key "taken" holds a string
    And the entity "taken" with the key "id"
    When the source inserts 2 rows
    Then the write fails
    Given the entity "t" with the key "id"
    When the source inserts 1 row
    Then every XADD goes to database 3
    And every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the golden file

  @CONN-4 @CONN-2 @DLV-5 @CONN-5 @keep-id=the-credentials-hold-after-a-reconnection
  Scenario Outline: The sink authenticates again after a reconnection
    Given <server>
    And the connection settings
      | username              | <username> |
      | password              | s3cret     |
      | databaseName          | 3          |
      | commandTimeoutSeconds | 5          |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Given the connection is cut before XADD 1
    When the source inserts 1 row
    Then every XADD comes from the user "<user>"
    And every XADD goes to database 3
    And every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the golden file

    Examples:
      | case             | server                                    | username | user    |
      | the default user | the server requires the password "s3cret" | (absent) | default |
      | a named user     | the server has the user "app" with the password "s3cret" | app      | app     |

  @CONN-5 @CFG-1
  Scenario Outline: The connection is named unless the name is blank
    Given the connection setting clientName is <name>
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then every XADD comes from a connection <named>

    Examples:
      | case         | name          | named                          |
      | the default  | (absent)      | named "gluesync-redis-streams" |
      | another name | Orders:sink-1 | named "Orders:sink-1"          |
      | empty        | ""            | with no name                   |
      | blank        | " \t"         | with no name                   |

  @CONN-9
  Scenario Outline: A user who may only run XADD, PING and INFO is enough
    Given the server has only the user "app" with the password "s3cret" and the rules "~*", "+xadd", "+ping", "+info"
    And the connection settings
      | username              | app        |
      | password              | s3cret     |
      | databaseName          | <database> |
      | commandTimeoutSeconds | 5          |
    And the settings
      | trimStrategy | MAXLEN |
      | trimMaxLen   | 1000   |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the server closes the idle connections
    And the source truncates
    Then the stream "t" holds the rows 1, truncate
    And the streams match the golden file

    Examples:
      | case                 | database |
      | with no database set | (absent) |
      | with database 0 set  | 0        |

  @CFG-1 @CONN-7 @CONN-8
  Scenario: Settings that are empty, null or false mean a plain single server
    Given the connection settings
      | username               | ""    |
      | enableTls              | false |
      | trustServerCertificate | true  |
      | certificatePath        | null  |
      | certificatePassword    | null  |
      | additionalHosts        | []    |
      | databaseName           | 3     |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then every XADD goes to database 3
    And the streams match the golden file
