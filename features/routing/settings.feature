Feature: Settings

  @SET-1 @SET-2
  Scenario Outline: A bad setting is refused by name
    Given the settings
      | mode        | <mode>        |
      | type        | <type>        |
      | destination | <destination> |
      | bin         | <bin>         |
      | default     | <default>     |
      | format      | <format>      |
    Then the router is refused, with the name "<key>"
    And nothing has been sent

    Examples:
      | case                 | key          | mode   | type   | destination | bin | default | format    |
      | an unknown mode      | mode         | random | queue  | out         |     |         |           |
      | an unknown type      | type         | set    | bucket |             |     |         |           |
      | no type              | type         | set    |        |             |     |         |           |
      | no destination       | destination  |        | queue  |             |     |         |           |
      | an empty destination | destination  | static | topic  | ""          |     |         |           |
      | no bin               | bin          | bin    | queue  |             |     | others  |           |
      | no default for a bin | default      | bin    | queue  |             | to  |         |           |
      | an unknown format    | format       | set    | queue  |             |     |         | xml       |
      | no metadata key      | metadata-key | set    | queue  |             |     |         | flat-json |

  @SET-1 @SET-2
  Scenario Outline: An empty required setting is refused by name
    Given the settings
      | mode         | bin       |
      | type         | queue     |
      | bin          | <bin>     |
      | default      | <default> |
      | format       | flat-json |
      | metadata-key | <meta>    |
    Then the router is refused, with the name "<case>"

    Examples:
      | case         | bin | default | meta  |
      | bin          | ""  | others  | about |
      | default      | to  | ""      | about |
      | metadata-key | to  | others  | ""    |
