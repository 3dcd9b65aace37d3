# A box in pixels of the full image. x, y is its top-left corner, counted from 0.

# On init_box, the stamp is that of the image that the box was drawn on. Zero means the newest image.
# On box, this is the image's header.
std_msgs/Header header

float32 x
float32 y
float32 width
float32 height
