// A `cdc` sink and its adapter on the JDK alone (17 or later): sinkcheck check -- java examples/java/Adapter.java
// Where a comment names an open point (O-n), this sink takes another reading than the reference.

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
            var request = (Obj) new Json(line).read();
            var answer = new LinkedHashMap<String, Object>(Map.of("id", request.number("id", 0), "ok", true));
            try {
                run(request, answer);
            } catch (Refusal refusal) { // Any other exception is a bug, and ends the process.
                answer.putAll(Map.of("ok", false, "error", refusal.getMessage()));
            }
            answers.println(Json.write(answer));
        }
    }

    private static void run(Obj request, Map<String, Object> answer) throws InterruptedException {
        switch (request.text("cmd", "")) {
            case "hello" -> answer.putAll(
                    Map.of("protocol", 1, "name", "java-example", "version", "1.0.0", "contracts", List.of("cdc")));
            case "open" -> sink = new Sink(
                    request.obj("hostCredentials"), request.obj("customHostCredentials"), request.obj("configuration"));
            case "write" -> sink.write(request.obj("entity"), request.list("changes", Obj.class));
            case "close" -> {
                if (sink != null) sink.close();
                sink = null;
            }
            default -> throw new Refusal("unknown command " + request.text("cmd", ""));
        }
    }
}

/** The sink refuses to connect or to write, and the message says why. */
@SuppressWarnings("serial")
class Refusal extends RuntimeException {
    Refusal(String message) { super(message); }

    static void unless(boolean holds, String message) {
        if (!holds) throw new Refusal(message);
    }
}

/** Appends changes to Redis Streams, on one server or a cluster, in order and at least once. */
class Sink {
    private static final Duration RETRY_WINDOW = Duration.ofSeconds(15);
    private static final Pattern REDIRECT = Pattern.compile("-(MOVED|ASK) \\d+ (.*):(\\d+)");

    private final Obj credentials, custom, configuration;
    private final List<Address> seeds = new ArrayList<>();
    private final Map<Address, Node> nodes = new HashMap<>();
    /** Where each stream was last found. Any node names the owner with MOVED, so no slot table is needed. */
    private final Map<String, Address> owners = new HashMap<>();

    Sink(Obj credentials, Obj custom, Obj configuration) {
        this.credentials = credentials;
        this.custom = custom;
        this.configuration = configuration;
        Refusal.unless(!credentials.text("host", "").isBlank(), "host is required");
        long port = credentials.number("port", 6379);
        Stream.concat(Stream.of(credentials), credentials.list("additionalHosts", Obj.class).stream())
                .forEach(seed -> seeds.add(new Address(seed.text("host", ""), (int) seed.number("port", port))));
        try {
            liveNode();
        } catch (IOException error) {
            throw new Refusal("cannot connect: " + error);
        }
    }

    void write(Obj entity, List<Obj> all) throws InterruptedException {
        boolean markers = configuration.flag("emitMarkerEvents", true);
        var changes = all.stream().filter(change -> markers || !change.text("op", "").equals("truncate")).toList();
        if (changes.isEmpty()) return;
        var encoder = new Encoder(configuration, entity); // A bad setting fails here, not on connecting (CFG-5).
        int size = (int) Math.min(encoder.batchSize, changes.size());
        for (int start = 0; start < changes.size(); start += size) {
            // O-14: the batches before a refused change are appended.
            var batch = changes.subList(start, Math.min(start + size, changes.size()));
            deliver(encoder.streamKey, batch.stream().map(c -> encoder.xadd(c, System.currentTimeMillis())).toList());
        }
    }

    void close() { nodes.values().forEach(Node::close); }

    /** Sends the whole batch again after each fault, which keeps the order (DLV-5). */
    private void deliver(String key, List<List<String>> batch) throws InterruptedException {
        // ASKING covers only the command that follows it.
        var asking = batch.stream().flatMap(xadd -> Stream.of(List.of("ASKING"), xadd)).toList();
        Address asked = null;
        Instant giveUp = null;
        for (long pause = 0; ; pause = Math.min(pause * 2 + 5, 500)) {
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
            } catch (IOException error) { // O-21: also when an error reply came before the cut.
                Optional.ofNullable(nodes.remove(address)).ifPresent(Node::close);
                owners.remove(key);
                asked = null;
                fault = error.toString();
            }
            if (fault == null) return;
            if (giveUp == null) giveUp = Instant.now().plus(RETRY_WINDOW);
            Refusal.unless(Instant.now().isBefore(giveUp), "gave up on " + key + ": " + fault);
            Thread.sleep(pause);
        }
    }

    private Address liveNode() throws IOException {
        if (!nodes.isEmpty()) return nodes.keySet().iterator().next();
        IOException failure = null;
        for (Address seed : seeds) {
            try {
                node(seed);
                return seed;
            } catch (IOException error) {
                failure = error;
            }
        }
        throw failure;
    }

    private Node node(Address address) throws IOException {
        if (!nodes.containsKey(address)) nodes.put(address, new Node(address, credentials, custom, seeds.size() > 1));
        return nodes.get(address);
    }
}

record Address(String host, int port) {}

/** One connection that is signed in, named and has answered PING. It sends only commands whose reply is one line. */
class Node {
    private final Socket socket = new Socket();
    private final long timeoutMillis;
    private InputStream in;
    private OutputStream out;

    Node(Address address, Obj credentials, Obj custom, boolean cluster) throws IOException {
        timeoutMillis = custom.number("commandTimeoutSeconds", 60) * 1000;
        String database = cluster ? "" : credentials.text("databaseName", "").strip();
        Refusal.unless(database.matches("[0-9]*"), "databaseName is '" + database + "', not a non-negative integer");
        String user = credentials.text("username", ""), password = credentials.text("password", "");
        String name = custom.text("clientName", "gluesync-redis-streams");
        try {
            socket.connect(new InetSocketAddress(address.host(), address.port()), (int) timeoutMillis);
            socket.setTcpNoDelay(true);
            Socket channel = credentials.flag("enableTls", false) ? secure(address, credentials) : socket;
            in = new BufferedInputStream(channel.getInputStream());
            out = new BufferedOutputStream(channel.getOutputStream());
            if (!credentials.flag("disableAuth", false) && !password.isEmpty()) {
                expect("+OK", "AUTH", user.isBlank() ? "default" : user, password);
            }
            if (!database.matches("0*")) expect("+OK", "SELECT", new BigInteger(database).toString());
            if (!name.isBlank()) pipeline(List.of(List.of("CLIENT", "SETNAME", name))); // May be refused (CONN-9).
            expect("+PONG", "PING");
        } catch (IOException | Refusal error) {
            close();
            throw error;
        }
    }

    /** Sends all the commands, then reads each reply with its type mark, such as "-" for an error. */
    List<String> pipeline(List<List<String>> commands) throws IOException {
        // SO_TIMEOUT bounds neither a blocked write nor a whole batch (CONN-6). Closing the socket does.
        var done = new CompletableFuture<Void>().orTimeout(timeoutMillis, TimeUnit.MILLISECONDS);
        done.whenComplete((nothing, late) -> { if (late != null) close(); });
        try {
            for (List<String> command : commands) {
                out.write(("*" + command.size() + "\r\n").getBytes(UTF_8));
                for (String word : command) {
                    out.write(("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n").getBytes(UTF_8));
                }
            }
            out.flush();
            var replies = new ArrayList<String>();
            while (replies.size() < commands.size()) {
                String reply = line();
                replies.add(reply.matches("\\$\\d+") ? "$" + line() : reply);
            }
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
        if (reply.startsWith("-LOADING")) throw new IOException(reply); // Worth another try.
        Refusal.unless(reply.equals(wanted), command[0] + " was answered with " + reply);
    }

    private String line() throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next; (next = in.read()) != '\n'; line.write(next)) {
            if (next < 0) throw new EOFException("the server closed the connection");
        }
        return line.toString(UTF_8).stripTrailing();
    }

    private Socket secure(Address address, Obj credentials) throws IOException {
        boolean verify = !credentials.flag("trustServerCertificate", false);
        String path = credentials.text("certificatePath", "");
        try {
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            char[] password = credentials.text("certificatePassword", "").toCharArray();
            trust.init(verify && !path.isBlank() ? KeyStore.getInstance(new File(path), password) : null);
            var context = SSLContext.getInstance("TLS");
            context.init(null, verify ? trust.getTrustManagers() : new TrustManager[] {new TrustAnyone()}, null);
            var tls = (SSLSocket) context.getSocketFactory().createSocket(socket, address.host(), address.port(), true);
            SSLParameters parameters = tls.getSSLParameters();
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
    /** The scope, unless it is blank, and the collection. O-6: neither is trimmed. */
    private final List<String> path;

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
        if (!trim.equals("NONE")) {
            long oldest = trimNumber > now / 1000 ? 0 : now - trimNumber * 1000;
            String threshold = trim.equals("MAXLEN") ? Long.toString(trimNumber) : oldest + "-0";
            command.addAll(List.of(trim, settings.flag("trimApproximate", true) ? "~" : "=", threshold));
        }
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
        var row = row(marker ? List.of() : change.list(delete ? "before" : "after", Obj.class));
        var keys = new LinkedHashMap<>(row);
        keys.keySet().retainAll(entity.list("keys", String.class));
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
        event.put("before", before && change.has("before") ? row(change.list("before", Obj.class)) : null);
        return json ? Map.of(jsonField, Json.write(event)) : flat(event, delete ? keys : row);
    }

    private String documentId(Map<String, Object> row) {
        Obj mapping = entity.obj("keyMapping");
        String separator = mapping.text("separator", "::");
        var values = new StringJoiner(separator);
        for (String name : (mapping.has("keys") ? mapping : entity).list("keys", String.class)) {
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
        if (type.equals("ARRAY")) return typed.list("value", Obj.class).stream().map(this::value).toList();
        if (type.equals("MAP")) return row(typed.list("value", Obj.class));
        String text = typed.text("value", "");
        return switch (type) {
            case "BOOLEAN" -> Boolean.valueOf(text);
            case "BYTE", "SHORT", "INT", "LONG" -> Long.valueOf(text);
            case "FLOAT" -> numberIfFinite(Float.valueOf(text));
            case "DOUBLE" -> numberIfFinite(Double.valueOf(text));
            case "BIG_DECIMAL" -> new BigDecimal(text).stripTrailingZeros().toPlainString();
            case "BIG_INTEGER" -> new BigInteger(text).toString();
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

    <T> List<T> list(String name, Class<T> type) {
        return has(name) ? ((List<?>) members.get(name)).stream().map(type::cast).toList() : List.of();
    }
}

/** The JDK has no JSON. This reads only what is well formed, as the harness's requests are: use a library instead. */
class Json {
    private final String text;
    private int at;

    Json(String text) { this.text = text; }

    Object read() {
        if (take('"')) return string();
        if (take('[')) {
            var elements = new ArrayList<Object>();
            for (; !take(']'); take(',')) elements.add(read());
            return elements;
        }
        if (take('{')) {
            var members = new HashMap<String, Object>();
            for (; !take('}'); take(',')) {
                String name = (String) read();
                take(':');
                members.put(name, read());
            }
            return new Obj(members);
        }
        int start = at;
        while (",]} \t".indexOf(text.charAt(at)) < 0) at++;
        String word = text.substring(start, at);
        return word.equals("null") ? null : word.matches("true|false") ? Boolean.valueOf(word) : new BigDecimal(word);
    }

    private boolean take(char wanted) {
        while (text.charAt(at) <= ' ') at++;
        if (text.charAt(at) != wanted) return false;
        at++;
        return true;
    }

    private String string() {
        var string = new StringBuilder();
        for (char next; (next = text.charAt(at++)) != '"'; ) {
            if (next != '\\') string.append(next);
            else if ((next = text.charAt(at++)) == 'u') string.append((char) Integer.parseInt(text, at, at += 4, 16));
            else string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(next)));
        }
        return string.toString();
    }

    static String write(Object value) {
        if (value instanceof List<?> list) return list.stream().map(Json::write).collect(joining(",", "[", "]"));
        if (value instanceof Map<?, ?> map) {
            var members = map.keySet().stream().map(name -> write(name) + ":" + write(map.get(name)));
            return members.collect(joining(",", "{", "}"));
        }
        if (!(value instanceof String string)) return String.valueOf(value);
        var quoted = new StringBuilder("\"");
        for (char next : string.toCharArray()) { // O-4: one form of escape for all that needs one.
            if (next >= ' ' && next != '"' && next != '\\') quoted.append(next);
            else quoted.append("\\u").append(HexFormat.of().toHexDigits(next));
        }
        return quoted.append('"').toString();
    }
}
