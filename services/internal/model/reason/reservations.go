package reason

var reservations = &Section{
	Title: "Reservations",
	Note: "The waits are those of the default `--google-retry`, and scale with it. An edit, or a change to the " +
		"Secret, is tried at once. A failed operation is tried again after 1 min.",
}

// The reasons of the section "Reservations".
var (
	ReservationReady = reservations.add("ReservationReady", "Google holds what the spec says.", "")
	OperationPending = reservations.add("OperationPending",
		"Google is making a change. Pitcrew looks again after 2 s.", "")
	Busy     = reservations.add("Busy", "Another change is under way. Pitcrew tries again after 4 s.", "")
	Stockout = reservations.add("Stockout",
		"The zone has no such machines free. Pitcrew tries again after 5 min.",
		"Wait, or choose another zone or machine.")
	QuotaExceeded = reservations.add("QuotaExceeded",
		"The project's quota is used up. Pitcrew tries again after 10 min.", "Ask Google for more.")
	RateLimited = reservations.add("RateLimited",
		"The project makes too many requests. Pitcrew tries again after 30 s.", "Wait.")
	InUse = reservations.add("InUse",
		"Machines that name the reservation run on it. Pitcrew tries again after 1 min.", "Stop them.")
	Committed = reservations.add("Committed",
		"A commitment fixes the reservation. Pitcrew tries again after 1 h.",
		"Keep the count, or set `deletionPolicy: Retain`.")
	NotOwned = reservations.add("NotOwned",
		"The name is someone else's, or adoption would shrink it. Pitcrew looks again after 5 min.",
		"Choose another name, or `adopt` with its count.")
	ImmutableFieldDiffers = reservations.add("ImmutableFieldDiffers",
		"The reservation differs in a field that cannot change. If it is ours, it is still read for drift.",
		"Create another. To adopt this one, make the spec match.")
	RequestInvalid = reservations.add("RequestInvalid",
		"Google rejects the request. If the reservation exists or is being deleted, Pitcrew tries again after 5 "+
			"min.",
		"Correct the spec.")
	ReservationInvalid = reservations.add("ReservationInvalid",
		"Google reports the reservation as `INVALID`. Pitcrew looks again after 5 min.",
		"See the Google Cloud console.")
	ProjectOrZoneNotFound = reservations.add("ProjectOrZoneNotFound",
		"Google does not know the place. Pitcrew tries again after 5 min.", "Correct the spec.")
	CredentialsRefused = reservations.add("CredentialsRefused",
		"Google does not accept the key. Pitcrew tries again after 5 min.", "Replace the key.")
	PermissionDenied = reservations.add("PermissionDenied",
		"The account lacks a right, or the API is off. Pitcrew tries again after 5 min.",
		"Grant the right, or enable the API.")
	GoogleUnavailable = reservations.add("GoogleUnavailable",
		"Google gives no answer, or a 5xx. The wait between tries grows to 30 s.", "Wait.")
)
