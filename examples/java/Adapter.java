// A `cdc` sink and its adapter on the JDK alone (17 or later):
//   sinkcheck check -- java -XX:TieredStopAtLevel=1 examples/java/Adapter.java
// Where a comment names an open point (O-n), this sink makes a different choice from the reference.

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.*;
import static java.util.stream.Collectors.joining;

import java.io.*;
import java.math.*;
import java.net.*;
import java.security.*;
import java.security.cert.X509Certificate;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.*;
import java.util.stream.Stream;
import javax.net.ssl.*;

public class Adapter {
    private static Sink sink;

    public static void main(String[] args) throws Exception {
        var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        var answers = new PrintStream(System.out, true, UTF_8);
        for (String line; (line = requests.readLine()) != null; ) {
            var request = (Obj) Json.read(line);
            var answer = new LinkedHashMap<String, Object>(Map.of("id", request.number("id", 0), "ok", true));
            try {
                run(request, answer);
            } catch (Refusal | IOException refusal) { // Any other exception is a bug, and ends the process.
                answer.putAll(Map.of("ok", false, "error", refusal.toString()));
            }
            answers.println(Json.write(answer));
        }
    }

    private static void run(Obj request, Map<String, Object> answer) throws IOException, InterruptedException {
        switch (request.text("cmd", "")) {
            case "hello" -> answer.putAll(
                    Map.of("protocol", 1, "name", "java-example", "version", "1.0.0", "contracts", List.of("cdc")));
            case "open" -> sink = new Sink(request);
            case "write" -> sink.write(request.obj("entity"), request.list("changes"));
            case "close" -> Optional.ofNullable(sink).ifPresent(Sink::close);
            default -> throw new Refusal("unknown command " + request.text("cmd", ""));
        }
    }
}

/** The sink refuses to connect or to write, and the message says why. */
@SuppressWarnings("serial")
class Refusal extends RuntimeException {
    Refusal(String message) { super(message); }
    static void unless(boolean holds, String message) { if (!holds) throw new Refusal(message); }
}

/** Appends changes to Redis Streams, on one server or a cluster, in order and at least once. */
class Sink {
    private static final long RETRY_MILLIS = 15_000;
    private static final Pattern REDIRECT = Pattern.compile("-(MOVED|ASK) \\d+ (.*):(\\d+)");

    private final Obj open;
    private final List<Address> seeds = new ArrayList<>();
    private final Map<Address, Node> nodes = new HashMap<>();
    /** Where each stream was last found. Any node names the owner with MOVED, so no slot table is needed. */
    private final Map<String, Address> owners = new HashMap<>();

    Sink(Obj open) throws IOException {
        this.open = open;
        Obj credentials = open.obj("hostCredentials");
        Refusal.unless(!credentials.text("host", "").isBlank(), "host is required");
        long port = credentials.number("port", 6379);
        Stream.concat(Stream.of(credentials), credentials.<Obj>list("additionalHosts").stream())
                .forEach(seed -> seeds.add(new Address(seed.text("host", ""), (int) seed.number("port", port))));
        liveNode();
    }

    void write(Obj entity, List<Obj> all) throws InterruptedException {
        boolean markers = open.obj("configuration").flag("emitMarkerEvents", true);
        var changes = all.stream().filter(change -> markers || !change.text("op", "").equals("truncate")).toList();
        if (changes.isEmpty()) return;
        var encoder = new Encoder(open.obj("configuration"), entity); // A bad setting fails only here (CFG-5).
        int size = (int) Math.min(encoder.batchSize, changes.size());
        for (int start = 0; start < changes.size(); start += size) { // O-14: batches before a refusal are appended.
            var batch = changes.subList(start, Math.min(start + size, changes.size()));
            deliver(encoder.streamKey, batch.stream().map(c -> encoder.xadd(c, System.currentTimeMillis())).toList());
        }
    }

    void close() { nodes.values().forEach(Node::close); }

    /** Sends the whole batch again after each fault, which keeps the order (DLV-5). */
    private void deliver(String key, List<List<String>> batch) throws InterruptedException {
        var asking = batch.stream().flatMap(xadd -> Stream.of(List.of("ASKING"), xadd)).toList(); // One per command.
        Address asked = null;
        for (long pause = 0, giveUp = Long.MAX_VALUE; ; pause = Math.min(pause * 2 + 5, 500)) {
            Address address = asked != null ? asked : owners.get(key);
            String fault = null;
            try {
                if (address == null) address = liveNode();
                for (String reply : node(address).pipeline(asked == null ? batch : asking)) {
                    if (!reply.startsWith("-")) continue;
                    Matcher redirect = REDIRECT.matcher(fault = reply); // O-22: a cluster's other errors fail too.
                    Refusal.unless(seeds.size() > 1 && redirect.matches(), "Redis refused an entry: " + reply);
                    String host = redirect.group(2).isEmpty() ? address.host() : redirect.group(2);
                    var target = new Address(host, Integer.parseInt(redirect.group(3)));
                    asked = redirect.group(1).equals("ASK") ? target : null;
                    if (asked == null) owners.put(key, target);
                }
            } catch (IOException error) { // O-21: also when an error reply came before the disconnect.
                Optional.ofNullable(nodes.remove(address)).ifPresent(Node::close);
                owners.remove(key);
                asked = null;
                fault = error.toString();
            }
            if (fault == null) return;
            giveUp = Math.min(giveUp, System.currentTimeMillis() + RETRY_MILLIS);
            Refusal.unless(System.currentTimeMillis() < giveUp, "gave up on " + key + ": " + fault);
            Thread.sleep(pause);
        }
    }

    private Address liveNode() throws IOException {
        if (!nodes.isEmpty()) return nodes.keySet().iterator().next();
        for (var left = seeds.iterator(); ; ) {
            try {
                return node(left.next()).address;
            } catch (IOException error) {
                if (!left.hasNext()) throw error;
            }
        }
    }

    private Node node(Address address) throws IOException {
        if (!nodes.containsKey(address)) nodes.put(address, new Node(address, open, seeds.size() > 1));
        return nodes.get(address);
    }
}

record Address(String host, int port) {}

/** One connection that is signed in, named and has answered PING. It sends only commands whose reply is one line. */
class Node {
    final Address address;
    private final Socket socket = new Socket();
    private final long timeoutMillis;
    private InputStream in;
    private OutputStream out;

    Node(Address address, Obj open, boolean cluster) throws IOException {
        this.address = address;
        Obj credentials = open.obj("hostCredentials"), custom = open.obj("customHostCredentials");
        timeoutMillis = custom.number("commandTimeoutSeconds", 60) * 1000;
        String database = cluster ? "" : credentials.text("databaseName", "").strip();
        Refusal.unless(database.matches("[0-9]*"), "databaseName is '" + database + "', not a non-negative integer");
        String user = credentials.text("username", ""), password = credentials.text("password", "");
        String name = custom.text("clientName", "gluesync-redis-streams");
        try {
            socket.connect(new InetSocketAddress(address.host(), address.port()), (int) timeoutMillis);
            socket.setTcpNoDelay(true);
            Socket channel = credentials.flag("enableTls", false) ? secure(credentials) : socket;
            in = new BufferedInputStream(channel.getInputStream());
            out = new BufferedOutputStream(channel.getOutputStream());
            boolean signsIn = !credentials.flag("disableAuth", false) && !password.isEmpty();
            if (signsIn) expect("+OK", "AUTH", user.isBlank() ? "default" : user, password);
            if (!database.matches("0*")) expect("+OK", "SELECT", new BigInteger(database).toString());
            if (!name.isBlank()) pipeline(List.of(List.of("CLIENT", "SETNAME", name))); // May be refused (CONN-9).
            expect("+PONG", "PING");
        } catch (IOException | Refusal error) {
            close();
            throw error;
        }
    }

    /** Sends all the commands, then reads each reply. An error begins with "-". */
    List<String> pipeline(List<List<String>> commands) throws IOException {
        // SO_TIMEOUT bounds neither a blocked write nor a whole batch (CONN-6). Closing the socket does.
        var done = new CompletableFuture<Void>().orTimeout(timeoutMillis, TimeUnit.MILLISECONDS);
        done.whenComplete((nothing, late) -> { if (late != null) close(); });
        try {
            for (List<String> command : commands) {
                var words = command.stream().map(word -> "$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n");
                out.write(words.collect(joining("", "*" + command.size() + "\r\n", "")).getBytes(UTF_8));
            }
            out.flush();
            var replies = new ArrayList<String>();
            while (replies.size() < commands.size()) replies.add(line());
            return replies;
        } catch (IOException error) {
            throw done.isDone() ? new SocketTimeoutException("no reply in " + timeoutMillis + " ms") : error;
        } finally {
            done.complete(null);
        }
    }

    void close() {
        try {
            socket.close();
        } catch (IOException error) {
            System.err.println("while closing: " + error);
        }
    }

    private void expect(String wanted, String... command) throws IOException {
        String reply = pipeline(List.of(List.of(command))).get(0);
        if (reply.startsWith("-LOADING")) throw new IOException(reply); // Will be retried.
        Refusal.unless(reply.equals(wanted), command[0] + " was answered with " + reply);
    }

    private String line() throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next; (next = in.read()) != '\n'; line.write(next)) {
            if (next < 0) throw new EOFException("the server closed the connection");
        }
        String text = line.toString(UTF_8).stripTrailing();
        return text.matches("\\$\\d+") ? line() : text; // A bulk string's length, and then the entry id itself.
    }

    private Socket secure(Obj credentials) throws IOException {
        boolean verify = !credentials.flag("trustServerCertificate", false);
        String path = credentials.text("certificatePath", "");
        try {
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            char[] password = credentials.text("certificatePassword", "").toCharArray();
            trust.init(verify && !path.isBlank() ? KeyStore.getInstance(new File(path), password) : null);
            var context = SSLContext.getInstance("TLS");
            context.init(null, verify ? trust.getTrustManagers() : new TrustManager[] {new TrustAnyone()}, null);
            var tls = (SSLSocket) context.getSocketFactory().createSocket(socket, address.host(), address.port(), true);
            var parameters = new SSLParameters();
            parameters.setEndpointIdentificationAlgorithm(verify ? "HTTPS" : null);
            tls.setSSLParameters(parameters);
            return tls;
        } catch (GeneralSecurityException | IllegalArgumentException error) {
            throw new Refusal("cannot read the trust store " + path + ": " + error);
        }
    }

    private static class TrustAnyone implements X509TrustManager {
        @Override public void checkClientTrusted(X509Certificate[] chain, String authType) {}
        @Override public void checkServerTrusted(X509Certificate[] chain, String authType) {}
        @Override public X509Certificate[] getAcceptedIssuers() { return new X509Certificate[0]; }
    }
}

/** Turns the changes of one entity into XADD commands. Pure: no Redis and no clock. */
class Encoder {
    final String streamKey;
    final long batchSize;
    private final Obj settings, entity;
    private final boolean json, base64;
    private final String jsonField, sentinel, trim;
    private final long trimNumber;
    private final List<String> path; // The scope, unless it is blank, and the collection. O-6: neither is trimmed.

    Encoder(Obj settings, Obj entity) {
        this.settings = settings;
        this.entity = entity;
        json = choice("payloadLayout", "FLAT", "JSON").equals("JSON");
        base64 = choice("binaryEncoding", "HEX", "BASE64").equals("BASE64");
        boolean listsNulls = choice("nullValueMode", "OMIT_AND_LIST", "SENTINEL").equals("OMIT_AND_LIST");
        sentinel = listsNulls ? null : settings.text("nullSentinel", "NULL"); // O-1
        Refusal.unless(!"".equals(sentinel), "SENTINEL needs a nullSentinel that is not empty");
        jsonField = settings.text("jsonFieldName", "payload");
        Refusal.unless(!jsonField.isBlank(), "jsonFieldName must not be blank");
        trim = choice("trimStrategy", "NONE", "MAXLEN", "MINID");
        String trimSetting = trim.equals("MAXLEN") ? "trimMaxLen" : "trimMinIdRetentionSeconds";
        trimNumber = settings.number(trimSetting, 0);
        Refusal.unless(trim.equals("NONE") || trimNumber > 0, trim + " needs a " + trimSetting + " above zero");
        long ownSize = entity.number("pipelineBatchSize", 0);
        batchSize = ownSize > 0 ? ownSize : settings.number("pipelineBatchSize", 1000); // O-16
        Refusal.unless(batchSize > 0, "pipelineBatchSize must be above zero");
        String scope = entity.text("schema", ""), collection = entity.text("table", "");
        path = scope.isBlank() ? List.of(collection) : List.of(scope, collection);
        streamKey = streamKey(scope, collection);
        Refusal.unless(!streamKey.isBlank(), "the stream key is blank: set a collection, a prefix or a stream key");
    }

    List<String> xadd(Obj change, long now) {
        var command = new ArrayList<>(List.of("XADD", streamKey));
        if (!trim.equals("NONE")) command.addAll(List.of(trim, settings.flag("trimApproximate", true) ? "~" : "="));
        if (trim.equals("MAXLEN")) command.add(Long.toString(trimNumber));
        if (trim.equals("MINID")) command.add((trimNumber > now / 1000 ? 0 : now - trimNumber * 1000) + "-0");
        command.add("*");
        fields(change, now).forEach((name, value) -> command.addAll(List.of(name, value)));
        return command;
    }

    private String choice(String setting, String... names) {
        String given = settings.text(setting, names[0]);
        return Stream.of(names).filter(given::equalsIgnoreCase).findAny().orElseThrow(
                () -> new Refusal(setting + " is '" + given + "', not one of " + String.join(", ", names)));
    }

    private String streamKey(String scope, String collection) {
        String own = entity.text("streamKey", ""), prefix = settings.text("streamKeyPrefix", "");
        String template = settings.text("streamKeyTemplate", "");
        if (!own.isBlank()) return own;
        var parts = Stream.of(prefix, scope, collection).filter(part -> !part.isBlank());
        if (template.isBlank()) return parts.collect(joining(":"));
        return template.replace("{prefix}", prefix).replace("{scope}", scope.strip()) // O-7: several passes.
                .replace("{collection}", collection.strip()).replace("{entity}", String.join(".", path));
    }

    private Map<String, String> fields(Obj change, long now) {
        String op = change.text("op", "");
        boolean marker = op.equals("truncate"), delete = op.equals("delete"), snapshot = change.flag("snapshot", false);
        var row = row(marker ? List.of() : change.list(delete ? "before" : "after"));
        var keys = new LinkedHashMap<>(row);
        keys.keySet().retainAll(entity.list("keys"));
        Obj none = new Obj(Map.of()), own = marker || delete ? none : change.obj("transaction"); // O-20
        Obj inherited = marker || delete || !snapshot ? none : change.obj("snapshotTransaction");
        boolean before = settings.flag("includeBeforeImage", false) && (delete || op.equals("update"));
        var event = new LinkedHashMap<String, Object>();
        event.put("op", op);
        event.put("snapshot", snapshot);
        event.put("entity", String.join(".", path));
        event.put("key", marker ? null : documentId(row));
        event.put("ts_ms", now);
        event.put("source_ts_ms", own.number("ts_ms", 0) > 0 ? own.number("ts_ms", 0) : null); // O-15
        event.put("transaction", own.text("id", inherited.text("id", null)));
        event.put("keys", json || !keys.isEmpty() ? keys : null); // O-5
        event.put("after", marker || delete ? null : row);
        event.put("before", before && change.has("before") ? row(change.list("before")) : null);
        return json ? Map.of(jsonField, Json.write(event)) : flat(event, delete ? keys : row);
    }

    private String documentId(Map<String, Object> row) {
        Obj mapping = entity.obj("keyMapping");
        String separator = mapping.text("separator", "::");
        var values = new StringJoiner(separator);
        for (String name : (mapping.has("keys") ? mapping : entity).<String>list("keys")) {
            Refusal.unless(row.containsKey(name), "the change lacks the key column '" + name + "'");
            values.add(row.get(name) == null ? "" : text(row.get(name)));
        }
        // O-8: no separator follows a mapping's prefix. O-12: an entity with no key column still has an id.
        String suffix = mapping.text("suffix", "").isEmpty() ? "" : separator + mapping.text("suffix", "");
        return mapping.text("prefix", String.join(separator, path) + separator) + values + suffix;
    }

    private Map<String, String> flat(Map<String, Object> event, Map<String, Object> row) {
        String prefix = settings.text("metadataFieldPrefix", "_");
        var fields = new LinkedHashMap<String, String>();
        for (String name : "op snapshot entity key keys ts_ms source_ts_ms transaction before".split(" ")) {
            if (event.get(name) != null) fields.put(prefix + name, text(event.get(name)));
        }
        var nulls = new ArrayList<String>();
        row.forEach((name, value) -> {
            boolean taken = fields.containsKey(name) || sentinel == null && name.equals(prefix + "nulls"); // O-13
            Refusal.unless(!taken, "the column '" + name + "' is named like a metadata field");
            if (value == null && sentinel == null) nulls.add(name);
            else fields.put(name, value == null ? sentinel : text(value));
        });
        if (!nulls.isEmpty()) fields.put(prefix + "nulls", Json.write(nulls));
        return fields;
    }

    /** The Flat column of the contract's table: the JSON form, without a string's quotes. */
    private static String text(Object value) { return value instanceof String text ? text : Json.write(value); }

    private Map<String, Object> row(List<Obj> columns) {
        var row = new LinkedHashMap<String, Object>();
        columns.forEach(column -> row.put(column.text("name", ""), value(column)));
        return row;
    }

    /** The JSON column of the contract's table. O-3: times always show their seconds. */
    private Object value(Obj typed) {
        if (!typed.has("value")) return null;
        String type = typed.text("type", "");
        if (type.equals("ARRAY")) return typed.<Obj>list("value").stream().map(this::value).toList();
        if (type.equals("MAP")) return row(typed.list("value"));
        String text = typed.text("value", "");
        return switch (type) {
            case "BOOLEAN" -> Boolean.valueOf(text);
            case "BYTE", "SHORT", "INT", "LONG" -> Long.valueOf(text);
            case "FLOAT" -> numberIfFinite(Float.valueOf(text));
            case "DOUBLE" -> numberIfFinite(Double.valueOf(text));
            case "BIG_DECIMAL", "BIG_INTEGER" -> new BigDecimal(text).stripTrailingZeros().toPlainString();
            case "BYTE_ARRAY" -> base64 ? text : HexFormat.of().formatHex(Base64.getDecoder().decode(text));
            case "LOCAL_DATE" -> LocalDate.parse(text).format(ISO_LOCAL_DATE);
            case "LOCAL_TIME" -> LocalTime.parse(text).format(ISO_LOCAL_TIME);
            case "LOCAL_DATE_TIME" -> LocalDateTime.parse(text).format(ISO_LOCAL_DATE_TIME);
            case "OFFSET_TIME" -> OffsetTime.parse(text).format(ISO_OFFSET_TIME);
            case "OFFSET_DATE_TIME" -> OffsetDateTime.parse(text).format(ISO_OFFSET_DATE_TIME);
            default -> text;
        };
    }

    private static Object numberIfFinite(Number n) { return Double.isFinite(n.doubleValue()) ? n : n.toString(); }
}

/** A JSON object that was read. A null member counts as left out. */
record Obj(Map<String, Object> members) {
    boolean has(String name) { return members.get(name) != null; }
    String text(String name, String absent) { return has(name) ? (String) members.get(name) : absent; }
    long number(String name, long absent) { return has(name) ? ((Number) members.get(name)).longValue() : absent; }
    boolean flag(String name, boolean absent) { return has(name) ? (Boolean) members.get(name) : absent; }
    Obj obj(String name) { return has(name) ? (Obj) members.get(name) : new Obj(Map.of()); }
    @SuppressWarnings("unchecked")
    <T> List<T> list(String name) { return has(name) ? (List<T>) members.get(name) : List.of(); }
}

/** The JDK has no JSON. This reads only what is well formed, as the harness's requests are: use a library instead. */
class Json {
    /** A string, a bracket or a bare word. Commas and colons add nothing to well-formed text, and are skipped. */
    private static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{}]|[\\w.+-]+");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u....|.)");
    private static final Pattern SPECIAL = Pattern.compile("[\\x00-\\x1f\"\\\\]");

    static Object read(String text) { return read(TOKEN.matcher(text).results().map(MatchResult::group).iterator()); }

    /** The next value, or an empty Optional where an array or object ends. */
    private static Object read(Iterator<String> tokens) {
        String token = tokens.next();
        return switch (token.charAt(0)) {
            case '[', '{' -> {
                var items = new ArrayList<Object>();
                for (Object item; !((item = read(tokens)) instanceof Optional); ) items.add(item);
                if (token.equals("[")) yield items;
                var members = new HashMap<String, Object>();
                for (int at = 0; at < items.size(); at += 2) members.put((String) items.get(at), items.get(at + 1));
                yield new Obj(members);
            }
            case ']', '}' -> Optional.empty();
            case '"' -> ESCAPE.matcher(token.substring(1, token.length() - 1)).replaceAll(Json::unescape);
            case 't', 'f' -> Boolean.valueOf(token);
            case 'n' -> null;
            default -> new BigDecimal(token);
        };
    }

    private static String unescape(MatchResult escape) {
        int named = "\"\\/bfnrt".indexOf(escape.group(1));
        int code = named < 0 ? Integer.parseInt(escape.group(1).substring(1), 16) : "\"\\/\b\f\n\r\t".charAt(named);
        return Matcher.quoteReplacement(Character.toString(code));
    }

    static String write(Object value) {
        if (value instanceof List<?> list) return list.stream().map(Json::write).collect(joining(",", "[", "]"));
        if (value instanceof Map<?, ?> map) {
            return map.keySet().stream().map(k -> write(k) + ":" + write(map.get(k))).collect(joining(",", "{", "}"));
        }
        if (!(value instanceof String string)) return String.valueOf(value);
        // O-4: one form of escape for all that needs one.
        return '"' + SPECIAL.matcher(string).replaceAll(c -> "\\\\u%04x".formatted((int) c.group().charAt(0))) + '"';
    }
}
