Feature: TLS
  They run with --tls.

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: A disconnect in the handshake
    When 30 events are sent
    And the connection is cut, and the next one in its TLS handshake
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: A new certificate
    When 30 events are sent
    And the server gets a new certificate
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @TLS-1 @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: A certificate from another authority
    When 30 events are sent
    And the server gets a certificate from another authority
    And 1500 ms pass
    And the fault ends
    Then no event was sent to the untrusted server
    And the program recovers
    And every owed event is stored
    And the program keeps its promises
