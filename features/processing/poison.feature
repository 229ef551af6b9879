Feature: A bad event

  @POISON-1
  Scenario: A handler that always fails
    When the handler always fails for one event
    Then the worker recovers
    And no event is lost
    And every held event is done

  @POISON-1
  Scenario: A malformed entry inside a batch
    One lacks the field, and one holds other text.

    When malformed entries are sent inside a batch
    Then the worker recovers
    And no event is lost
    And every held event is done

  @sinkcheck-deep @POISON-1
  Scenario: An entry that is not text
    A client that decodes whole replies fails on the batch.

    When an entry that is not text is sent inside a batch
    Then the worker recovers
    And no event is lost
    And every held event is done

  @POISON-1
  Scenario: A restart after bad events
    A new life may begin with what is still pending, and never get past it.

    When the handler always fails for one event
    And malformed entries are sent inside a batch
    And the worker gets its stop signal
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @POISON-1 @WORK-2 @WORK-3
  Scenario: SIGKILL after a bad event
    The events that the kill leaves held are behind the bad one.

    When the handler always fails for one event
    And the worker is inside a handler
    And the worker gets SIGKILL
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @RETRY-2
  Scenario: A handler that fails once
    When the handler fails once for one event
    Then the worker recovers
    And no event is lost
    And every held event is done
    And the event that failed is done

  @RETRY-2
  Scenario: SIGKILL before a retry
    A retry that is due must be in Redis, and not only in the worker.

    Given the worker promises retries
    When the handler fails once for one event
    And the worker gets SIGKILL
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done
    And the event that failed is done

  @POISON-2
  Scenario: An event that kills its worker
    When one event always kills the worker
    Then the worker recovers
    And no event is lost
    And every held event is done
