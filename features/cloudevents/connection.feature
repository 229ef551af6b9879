Feature: Connection
  A subscription often has a connection of its own, so each scenario both publishes and subscribes.

  @CEC-1
  Scenario: The URI selects the database
    Given the setting mode is streams
    And the setting uri is redis://{address}/3
    And the stream "orders" holds "A"
    When Ann subscribes to "orders" with from=earliest
    And the client publishes "B" to "orders"
    Then Ann receives "A", "B"
    And the stream "orders" has 2 entries

  @CEC-2 @keep-id=a-password-alone-is-the-default-users
  Scenario Outline: A password without a username is for the default user
    Given the server requires the password "s3cret"
    And the setting mode is <case>
    And the setting password is s3cret
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

    Examples:
      | case    |
      | pubsub  |
      | streams |

  @CEC-2
  Scenario Outline: An ACL user signs in
    Given the server has only the user "shop" with the password "p@ss:w/rd%41"
    And the setting mode is <mode>
    And the setting username is shop
    And the setting password is p@ss:w/rd%41
    When Ann subscribes to "orders" with <options>
    And the client publishes "A" to "orders"
    Then Ann receives "A"

    Examples:
      | case    | mode    | options                              |
      | pubsub  | pubsub  | from=now                             |
      | streams | streams | from=now                             |
      | group   | streams | group=billing, delivery=at-most-once |

  @CEC-2 @keep-id=credentials-may-stand-in-the-uri
  Scenario: Credentials may be given in the URI
    Given the server has only the user "shop" with the password "p@ss"
    And the setting uri is redis://shop:p%40ss@{address}
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

  @CEC-2 @keep-id=the-settings-credentials-come-before-the-uris
  Scenario: Credentials in the settings override those in the URI
    Given the server has only the user "shop" with the password "s3cret"
    And the setting uri is redis://old:expired@{address}
    And the setting username is shop
    And the setting password is s3cret
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

  @CEC-2
  Scenario Outline: A wrong password is refused
    Given the server requires the password "s3cret"
    And the setting mode is <case>
    And the setting password is guess
    Then the client is refused

    Examples:
      | case    |
      | pubsub  |
      | streams |

  @CEC-2
  Scenario: An unknown user does not fall back to the default user
    Given the server requires the password "s3cret"
    And the setting username is nobody
    And the setting password is s3cret
    Then the client is refused

  @CEC-3
  Scenario Outline: TLS with a trusted authority
    Given the server uses TLS with a certificate from the known authority
    And the setting mode is <mode>
    And the setting uri is <scheme>://{address}
    And the setting tls.enabled is <enabled>
    And the setting tls.trusted_certs is ["{authority}"]
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

    Examples:
      | case                   | mode    | scheme | enabled |
      | pubsub by the scheme   | pubsub  | rediss | false   |
      | streams by the scheme  | streams | rediss | false   |
      | pubsub by the setting  | pubsub  | redis  | true    |
      | streams by the setting | streams | redis  | true    |

  @CEC-3
  Scenario Outline: Every listed authority is trusted
    Given the server uses TLS with a certificate from the known authority
    And the setting uri is rediss://{address}
    And the setting tls.trusted_certs is <files>
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

    Examples:
      | case      | files                     |
      | the first | ["{authority}","{other}"] |
      | the last  | ["{other}","{authority}"] |

  @CEC-3
  Scenario Outline: A certificate of an unknown authority is refused
    Given the server uses TLS with a certificate from <certificate> authority
    And the setting uri is <scheme>://{address}
    And the setting tls.enabled is true
    And the setting tls.trusted_certs is <trusted>
    Then the client is refused

    Examples:
      | case                   | certificate | scheme | trusted         |
      | by the trusted ones    | an unknown  | rediss | ["{authority}"] |
      | by the platform's      | the known   | rediss | []              |
      | with TLS set by a flag | an unknown  | redis  | []              |

  @CEC-3 @keep-id=trusting-all-accepts-an-unknown-authority
  Scenario: With trust_all an unknown authority is accepted
    Given the server uses TLS with a certificate from an unknown authority
    And the setting uri is rediss://{address}
    And the setting tls.trust_all is true
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

  @CEC-4
  Scenario: A certificate for another host is refused
    Given the server uses TLS with a certificate for another host
    And the setting uri is rediss://{address}
    And the setting tls.trusted_certs is ["{authority}"]
    Then the client is refused

  @CEC-4
  Scenario: The check of the host name can be turned off
    Given the server uses TLS with a certificate for another host
    And the setting uri is rediss://{address}
    And the setting tls.trusted_certs is ["{authority}"]
    And the setting tls.hostname_verification is false
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

  @CEC-4 @keep-id=without-the-host-name-the-authority-is-still-checked
  Scenario: The authority is still checked when the host name check is off
    Given the server uses TLS with a certificate from an unknown authority
    And the setting uri is rediss://{address}
    And the setting tls.trusted_certs is ["{authority}"]
    And the setting tls.hostname_verification is false
    Then the client is refused

  @CEC-5 @keep-id=the-client-shows-its-certificate
  Scenario: The client presents its certificate
    Given the server uses TLS and asks for the client's certificate
    And the setting uri is rediss://{address}
    And the setting tls.trusted_certs is ["{authority}"]
    And the setting tls.client_certs is ["{identity}"]
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

  @CEC-5 @CEC-3 @keep-id=a-client-that-trusts-all-still-shows-its-certificate
  Scenario: With trust_all the client still presents its certificate
    Given the server uses TLS and asks for the client's certificate
    And the setting uri is rediss://{address}
    And the setting tls.trust_all is true
    And the setting tls.client_certs is ["{identity}"]
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"
