@sweep
Feature: A fault at every command
  Each scenario runs once for each command that the client sends, those of its handshakes included.
  The client has a user and a database, so that a new connection which forgets either one is noticed.

  Background:
    Given the server has only the user "shop" with the password "s3cret"
    And the setting uri is redis://{address}/3
    And the setting username is shop
    And the setting password is s3cret
    And the setting mode is streams

  @CEC-6 @CEP-2 @CEV-6
  Scenario: A subscriber of channels
    Given the setting mode is pubsub
    And each command in turn meets cut-after, error
    When Ann keeps trying to subscribe to "orders", "ref*" with from=now
    And the client tries to publish "A" to "orders"
    And the client tries to publish "B" to "refunds"
    Then Ann receives "A", "B" or reports the failure

  @CEC-6 @CER-1 @CER-5
  Scenario: A reader of streams
    Given the stream "refunds" holds "A"
    And each command in turn meets cut-after, error
    When Ann keeps trying to subscribe to "orders", "refunds" with prefetch=1
    And another producer adds "B", "C" to "orders"
    And another producer adds "D" to "refunds"
    Then Ann receives "B", "C", "D" or reports the failure

  @CEC-6 @CEG-1 @CEG-5 @CEG-9
  Scenario: A member that acknowledges and leaves
    Given the stream "orders" holds "A"
    And each command in turn meets cut-after, error
    When Ann keeps trying to subscribe to "orders" with group=billing, delivery=at-least-once
    And another producer adds "B", "C" to "orders"
    Then Ann receives "B", "C" or reports the failure
    And Ann acknowledges "B" or reports the failure
    When Ann tries to leave
    Then what Ann has not acknowledged is still pending

  @CEC-6 @CEG-10
  Scenario: A returning consumer
    Given the stream "orders" holds "A", "B", "C"
    And the consumer "till-1" of "billing" has read 2 entries of "orders"
    And each command in turn meets cut-after, error
    When Ann keeps trying to subscribe to "orders" with group=billing, consumer=till-1, delivery=at-least-once, prefetch=1
    Then Ann receives "A", "B", "C" or reports the failure

  @CEC-6 @CEG-4 @CEG-6
  Scenario: A member that claims
    Given the setting streams.claim_min_idle_ms is 50
    And the stream "orders" holds "A"
    And the consumer "gone" of "billing" has read 1 entry of "orders"
    And "A" has been idle in "billing" for 1000 ms
    And each command in turn meets cut-after, error
    When Ann keeps trying to subscribe to "orders" with group=billing, delivery=at-most-once, from=earliest
    Then Ann receives "A" or reports the failure

  @CEC-6
  Scenario Outline: A second fault while a subscription recovers
    Given the setting mode is <mode>
    When Ann subscribes to "orders" with <options>
    Given each command in turn meets cut-before, error
    When every connection is cut
    And <sending> "A" to "orders"
    Then Ann receives "A" or reports the failure
    When Ann tries to leave
    And Bob keeps trying to subscribe to "orders" with from=now

    Examples:
      | case     | mode    | options                              | sending                     |
      | channels | pubsub  | from=now                             | the client tries to publish |
      | streams  | streams | from=now                             | another producer adds       |
      | a group  | streams | group=billing, delivery=at-most-once | another producer adds       |

  @CEV-6 @CEA-1 @CEA-3
  Scenario: A second fault while a publisher recovers
    Given the setting streams.max_length is 1000
    When the client publishes "A" to "orders"
    And every connection is cut
    Given each command in turn meets cut-after, error
    When the client tries to publish "B", "C" to "orders"
    And the client tries to publish "D" to "orders"
    Then "B", "C", "D" are published or reported as failed

  @CEC-6 @sinkcheck-deep
  Scenario Outline: Every pair of faults
    Given the setting mode is <mode>
    And each command in turn meets cut-before, cut-after, error
    And each command of the recovery in turn meets cut-before, cut-after, error
    When Ann keeps trying to subscribe to "orders" with <options>
    And <sending> "A", "B" to "orders"
    Then Ann receives "A", "B" or reports the failure

    Examples:
      | case          | mode    | options                               | sending                     |
      | channels      | pubsub  | from=now                              | the client tries to publish |
      | streams       | streams | prefetch=1                            | another producer adds       |
      | at most once  | streams | group=billing, delivery=at-most-once  | another producer adds       |
      | at least once | streams | group=billing, delivery=at-least-once | another producer adds       |
