Feature: TLS
  The server's certificate is verified, unless that is turned off.

  Background:
    Given the connection settings
      | enableTls             | true |
      | commandTimeoutSeconds | 5    |

  @CONN-7 @DLV-5
  Scenario Outline: A certificate from the trust store's authority is accepted, after a reconnection too
    Given the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection settings
      | host                   | <host>  |
      | trustServerCertificate | <trust> |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Given the connection is cut before XADD 2
    When the source inserts 2 rows
    Then the stream "t" holds the rows 1 to 3
    And the streams match the golden file

    Examples:
      | case       | host      | trust    |
      | by address | 127.0.0.1 | (absent) |
      | by name    | localhost | false    |

  @CONN-7 @CFG-1
  Scenario Outline: A certificate from an unknown authority is refused
    Given the server uses TLS with a certificate from an unknown authority
    And the sink is given the trust store
    And the connection setting trustServerCertificate is <trust>
    When the sink connects
    Then connecting fails

    Examples:
      | case                    | trust    |
      | by default              | (absent) |
      | when verification is on | false    |

  @CONN-7 @CFG-1 @keep-id=with-no-trust-store-the-platforms-does-not-know-a-private-authority
  Scenario Outline: With no trust store, a certificate from a private authority is refused
    Given the server uses TLS with a certificate from the known authority
    And the connection settings
      | certificatePath     | <unset> |
      | certificatePassword | <unset> |
    When the sink connects
    Then connecting fails

    Examples:
      | case     | unset    |
      | left out | (absent) |
      | null     | null     |

  @CONN-7 @CFG-1 @DLV-5
  Scenario Outline: trustServerCertificate accepts an unknown authority
    Given the server uses TLS with a certificate from an unknown authority
    And the connection setting trustServerCertificate is true
    And <store>
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the server closes the idle connections
    And the source inserts 1 row
    Then the stream "t" holds the rows 1, 2
    And the streams match the golden file

    Examples:
      | case                | store                                          |
      | with no trust store | the connection setting certificatePath is null |
      | with one            | the sink is given the trust store              |

  @CONN-7
  Scenario: trustServerCertificate accepts a certificate for another host
    Given the server uses TLS with a certificate for another host
    And the connection setting trustServerCertificate is true
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then the stream "t" holds the row 1

  @CONN-7
  Scenario: The sink does not fall back to plain text
    Given the connection settings
      | trustServerCertificate | true |
      | commandTimeoutSeconds  | 2    |
    When the sink connects
    Then connecting fails

  @CONN-7 @CONN-2 @CONN-4 @CONN-5 @keep-id=credentials-database-and-name-hold-under-tls
  Scenario: The credentials, the database and the client name apply with TLS too
    Given the server uses TLS with a certificate from the known authority
    And the server has only the user "app" with the password "s3cret"
    And the sink is given the trust store
    And the connection settings
      | username     | app    |
      | password     | s3cret |
      | databaseName | 3      |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then every XADD comes from the user "app"
    And every XADD goes to database 3
    And every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the golden file

  @CONN-7 @CONN-6 @DLV-5 @keep-id=the-timeout-holds-under-tls
  Scenario: The timeout applies with TLS too
    Given the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection setting commandTimeoutSeconds is 2
    And the entity "t" with the key "id"
    And the connection stalls before XADD 1
    When the source inserts 1 row
    Then the stream "t" holds the row 1

  @CONN-7 @O-17
  Scenario: The certificate is verified again on reconnecting
    Given the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Given an impostor stands in for the first 1000 ms of the write
    When the source inserts 1 row
    Then the write may fail
    And the stream "t" holds the rows 1, maybe 2

  @CONN-7
  Scenario: A certificate for another host is refused
    Given the server uses TLS with a certificate for another host
    And the sink is given the trust store
    When the sink connects
    Then connecting fails

  @CONN-7 @keep-id=the-host-is-verified-however-the-server-is-named-and-trusted
  Scenario Outline: The host name is verified for every kind of address and trust store
    Given the server uses TLS with <certificate> for another host
    And <store>
    And the connection setting host is <host>
    When the sink connects
    Then connecting fails

    Examples:
      | case                | host      | certificate                | store                                          |
      | by name             | localhost | a certificate              | the sink is given the trust store              |
      | with no trust store | 127.0.0.1 | the platform's certificate | the connection setting certificatePath is null |

  @CONN-7 @O-17
  Scenario: The host is verified again on reconnecting
    Given the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Given a server for another host stands in for the first 1000 ms of the write
    When the source inserts 1 row
    Then the write may fail
    And the stream "t" holds the rows 1, maybe 2

  @CONN-7 @DLV-2
  Scenario: Batches are pipelined under TLS
    Given the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the setting pipelineBatchSize is 3
    And the connection setting commandTimeoutSeconds is 20
    And the entity "t" with the key "id"
    When the source inserts 5 rows
    Then the write goes out in batches of 3, 2
    And the stream "t" holds the rows 1 to 5

  @CONN-6 @CONN-7 @keep-id=the-timeout-bounds-the-wait-for-the-handshake
  Scenario: The timeout applies to the TLS handshake
    Given the host accepts connections and reads nothing
    And the connection settings
      | trustServerCertificate | true |
      | commandTimeoutSeconds  | 1    |
    When the sink connects
    Then connecting fails

  @CONN-7 @CFG-1
  Scenario Outline: A trust store does not turn TLS on
    Given the sink is given the trust store
    And the connection setting enableTls is <enabled>
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then the stream "t" holds the row 1

    Examples:
      | case           | enabled  |
      | by default     | (absent) |
      | when it is off | false    |

  @CONN-7
  Scenario: A trust store replaces the platform's authorities
    Given the server uses TLS with a certificate from the platform's authority
    And the sink is given the trust store
    When the sink connects
    Then connecting fails

  @CONN-7 @keep-id=a-certificate-is-refused-outside-its-time
  Scenario Outline: A certificate that has expired or is not yet valid is refused
    Given the server uses TLS with <certificate>
    And <store>
    When the sink connects
    Then connecting fails

    Examples:
      | case                    | certificate                                          | store                                          |
      | expired                 | a certificate that has expired                       | the sink is given the trust store              |
      | not valid yet           | a certificate that is not valid yet                  | the sink is given the trust store              |
      | an expired intermediate | a chain that has expired                             | the sink is given the trust store              |
      | with no trust store     | an expired certificate from the platform's authority | the connection setting certificatePath is null |

  @CONN-7
  Scenario: trustServerCertificate accepts a certificate that has expired
    Given the server uses TLS with a certificate that has expired
    And the connection setting trustServerCertificate is true
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then the stream "t" holds the row 1

  @CONN-7
  Scenario: A certificate is accepted through an intermediate authority
    Given the server uses TLS with a chain of certificates
    And the sink is given the trust store
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then the stream "t" holds the row 1

  @CONN-7
  Scenario: Every authority of a trust store is trusted
    Given the server uses TLS with a certificate from the known authority
    And the sink is given a trust store of many authorities
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then the stream "t" holds the row 1

  @CONN-7 @keep-id=nothing-takes-the-place-of-a-trust-store-that-cannot-be-read
  Scenario Outline: Connecting fails if the trust store cannot be read
    Given the server uses TLS with a certificate from <authority>
    And the sink is given a trust store that <flaw>
    When the sink connects
    Then connecting fails

    Examples:
      | case                           | authority                | flaw           |
      | not the platform's             | the platform's authority | does not exist |
      | not a lack of a check          | an unknown authority     | does not exist |
      | empty, not the platform's      | the platform's authority | is empty       |
      | empty, not a lack of a check   | an unknown authority     | is empty       |
      | damaged, not the platform's    | the platform's authority | is damaged     |
      | damaged, not a lack of a check | an unknown authority     | is damaged     |

  @CONN-7 @CONN-3 @CONN-5 @CONN-4 @keep-id=under-tls-settings-that-turn-something-off-still-do
  Scenario Outline: With TLS, disableAuth and blank names still apply
    Given the server uses TLS with a certificate from the known authority
    And the sink is given the trust store
    And the connection settings
      | trustServerCertificate | <trust> |
      | disableAuth            | true    |
      | username               | app     |
      | password               | s3cret  |
      | clientName             | " "     |
      | databaseName           | ""      |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the server closes the idle connections
    And the source inserts 1 row
    Then no username or password is sent
    And every XADD comes from a connection with no name
    And the stream "t" holds the rows 1, 2

    Examples:
      | case         | trust |
      | verified     | false |
      | not verified | true  |
