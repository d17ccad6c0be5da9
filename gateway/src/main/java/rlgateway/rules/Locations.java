package rlgateway.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the first location that takes a request, asking only those whose host and leading segments fit it. */
public final class Locations {
    private final List<Location> inOrder;
    private final Node anyHost = new Node();
    private final Map<String, Node> byHost = new HashMap<>();
    private final Map<String, Node> byHostSuffix = new HashMap<>();

    public Locations(List<Location> inOrder) {
        this.inOrder = List.copyOf(inOrder);
        for (int position = 0; position < inOrder.size(); position++) {
            Selector selector = inOrder.get(position).selector();
            if (selector.hosts().isEmpty()) {
                anyHost.add(selector.path(), position);
            }
            for (String host : selector.hosts()) {
                Node root = host.startsWith("*.")
                        ? byHostSuffix.computeIfAbsent(host.substring(1), unused -> new Node())
                        : byHost.computeIfAbsent(host, unused -> new Node());
                root.add(selector.path(), position);
            }
        }
    }

    public List<Location> inOrder() {
        return inOrder;
    }

    /** Also records the location in the request, for the variables that depend on it. */
    public Location match(Request request) throws Refusal {
        String host = request.host();
        int first = search(byHost.get(host), request, 0, inOrder.size());
        if (!byHostSuffix.isEmpty()) {
            for (int dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1)) {
                first = search(byHostSuffix.get(host.substring(dot)), request, 0, first);
            }
        }
        first = search(anyHost, request, 0, first);
        Location location = first < inOrder.size() ? inOrder.get(first) : null;
        request.matchedBy(location);
        if (location == null) {
            throw new Refusal(404, "No location matches this request.");
        }
        return location;
    }

    /** The position of the first match at or below {@code node} that comes before {@code before}; else that. */
    private int search(@Nullable Node node, Request request, int slash, int before) {
        if (node == null) {
            return before;
        }
        int first = before;
        String path = request.target().foldedPath();
        if (!node.children.isEmpty() && slash + 1 < path.length()) {
            int next = path.indexOf('/', slash + 1);
            int end = next < 0 ? path.length() : next;
            first = search(node.children.get(path.substring(slash + 1, end)), request, end, first);
        }
        for (int position : node.positions) {
            if (position >= first) {
                break;
            }
            if (inOrder.get(position).mismatch(request) == null) {
                return position;
            }
        }
        return first;
    }

    private static final class Node {
        final Map<String, Node> children = new HashMap<>();
        final List<Integer> positions = new ArrayList<>();

        void add(PathRule path, int position) {
            Node node = this;
            for (String segment : path.segments()) {
                node = node.children.computeIfAbsent(segment, unused -> new Node());
            }
            node.positions.add(position);
        }
    }
}
