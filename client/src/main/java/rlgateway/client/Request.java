package rlgateway.client;

import java.util.List;

/**
 * One all-or-nothing question: a grant spends every token, and a denial spends none.
 *
 * @param label groups requests in the service's metrics and never affects the verdict; empty for none
 */
public record Request(List<Resource> resources, List<Guard> guards, String label) {
    public Request {
        resources = List.copyOf(resources);
        guards = List.copyOf(guards);
    }

    public static Request of(Resource... resources) {
        return new Request(List.of(resources), List.of(), "");
    }

    public Request withGuards(Guard... guards) {
        return new Request(resources, List.of(guards), label);
    }

    public Request withLabel(String label) {
        return new Request(resources, guards, label);
    }

    boolean isEmpty() {
        return resources.isEmpty() && guards.isEmpty();
    }
}
