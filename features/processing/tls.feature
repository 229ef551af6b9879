Feature: TLS
  They run with --tls.

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A disconnect in the handshake
    When the connection is cut, and the next one in its TLS handshake
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A new certificate
    When the server gets a new certificate
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A certificate from another authority
    When the server gets a certificate from another authority
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done
