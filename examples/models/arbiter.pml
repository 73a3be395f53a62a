/* A client asks for a bus. The arbiter first lets up to two others finish, each in one or two steps. */
bool request;
bool granted;

active proctype client() {
  do
  :: atomic { !request -> request = true }
  od
}

active proctype arbiter() {
  byte ahead;
  do
  :: atomic { request -> if :: ahead = 0 :: ahead = 1 :: ahead = 2 fi };
     do
     :: atomic { ahead > 0 -> ahead-- }
     :: ahead > 0 -> ahead--
     :: atomic { ahead == 0 -> granted = true }; break
     od;
     atomic { request = false; granted = false }
  od
}
